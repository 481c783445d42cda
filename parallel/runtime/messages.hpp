#pragma once

// Collective and point-to-point exchanges of host data, for set-up and I/O. All functions that take
// a communicator are collective, except send_packet and receive_packet. This header needs neither
// MPI nor Kokkos.

#include <cstddef>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "cementite/parallel/runtime/network.hpp"

namespace cementite::detail {

/// The logical OR of `holds` over all ranks.
inline bool on_any_rank(const Communicator& ranks, bool holds) {
  return ranks.sum(GlobalIndex{holds ? 1 : 0}) > 0;
}

/// An all-to-all of lists: sends `lists[p]` to rank p, and returns the received lists by sender.
template <class T>
std::vector<std::vector<T>> exchange_lists(const Communicator& ranks,
                                           std::vector<std::vector<T>> lists) {
  static_assert(std::is_trivially_copyable_v<T>);
  if (ranks.size() == 1) return lists;
  std::vector<GlobalIndex> sizes(lists.size());
  for (int p = 0; p < ranks.size(); ++p) sizes[p] = std::ssize(lists[p]);
  sizes = ranks.network()->all_to_all(sizes);
  std::vector<std::vector<T>> received(lists.size());
  const auto messages = ranks.network()->requests(general);
  for (int p = 0; p < ranks.size(); ++p) {
    received[p].resize(sizes[p]);
    messages->receive(p, received[p].data(), received[p].size() * sizeof(T));
  }
  for (int p = 0; p < ranks.size(); ++p) {
    messages->send(p, lists[p].data(), lists[p].size() * sizeof(T));
  }
  messages->wait();
  return received;
}

/// Concatenates the lists.
template <class T>
std::vector<T> joined(const std::vector<std::vector<T>>& lists) {
  std::vector<T> all;
  for (const auto& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

/// Returns the concatenation of all ranks' lists on rank 0, and an empty list on the other ranks.
template <class T>
std::vector<T> gather_to_root(const Communicator& ranks, std::vector<T> own) {
  if (ranks.size() == 1) return own;
  std::vector<std::vector<T>> lists(ranks.size());
  lists[0] = std::move(own);
  return joined(exchange_lists(ranks, std::move(lists)));
}

/// Returns rank 0's vector or string on all ranks.
template <class List>
List broadcast_from_root(const Communicator& ranks, List list) {
  if (ranks.size() == 1) return list;
  list.resize(ranks.all_gather(std::ssize(list))[0]);
  ranks.network()->broadcast(0, std::as_writable_bytes(std::span(list)));
  return list;
}

/// Returns the concatenation of all ranks' lists on all ranks.
template <class T>
std::vector<T> gather_to_all(const Communicator& ranks, std::vector<T> own) {
  return broadcast_from_root(ranks, gather_to_root(ranks, std::move(own)));
}

/// A serialisation buffer for trivially copyable values, vectors of such values, and strings.
/// take() must read the same types in the same order as put() wrote them.
class Packet {
 public:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      append(&value, sizeof value);
    } else {
      put(value.size());
      append(value.data(), value.size() * sizeof(*value.data()));
    }
  }

  template <class T>
  void take(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      extract(&value, sizeof value);
    } else {
      value.resize(take<std::size_t>());
      extract(value.data(), value.size() * sizeof(*value.data()));
    }
  }

  template <class T>
  T take() {
    T value{};
    take(value);
    return value;
  }

  [[nodiscard]] bool at_end() const { return next_ == bytes.size(); }

  std::vector<char> bytes;

 private:
  void append(const void* data, std::size_t size) {
    bytes.resize(bytes.size() + size);
    if (size > 0) std::memcpy(&bytes[bytes.size() - size], data, size);
  }

  void extract(void* data, std::size_t size) {
    if (size > 0) std::memcpy(data, &bytes[next_], size);
    next_ += size;
  }

  std::size_t next_ = 0;
};

/// A blocking send and a blocking receive.
void send_packet(const Communicator& ranks, int to, const Packet& packet);
Packet receive_packet(const Communicator& ranks, int from);

}  // namespace cementite::detail
