#pragma once

// Exchanges of host data among all ranks. This header needs neither MPI nor Kokkos.

#include <cstddef>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "cementite/parallel/runtime/network.hpp"

namespace cementite::detail {

/// Runs `step`, which must not wait for other ranks. If it throws on any rank, all throw what the
/// lowest of those did.
void agree_on_errors(const Communicator& ranks, const std::function<void()>& step);

/// Whether it holds on some rank.
inline bool on_any_rank(const Communicator& ranks, bool holds) {
  return ranks.sum(GlobalIndex{holds ? 1 : 0}) > 0;
}

/// Gives rank p `lists[p]`, and returns what each rank had for this one.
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

template <class T>
std::vector<T> joined(const std::vector<std::vector<T>>& lists) {
  std::vector<T> all;
  for (const auto& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

/// All ranks' lists, one after the other, on rank 0. The others get none.
template <class T>
std::vector<T> gather_to_first(const Communicator& ranks, std::vector<T> own) {
  if (ranks.size() == 1) return own;
  std::vector<std::vector<T>> lists(ranks.size());
  lists[0] = std::move(own);
  return joined(exchange_lists(ranks, std::move(lists)));
}

/// Rank 0's vector or string.
template <class List>
List from_first(const Communicator& ranks, List list) {
  if (ranks.size() == 1) return list;
  list.resize(ranks.all_gather(std::ssize(list))[0]);
  ranks.network()->broadcast(0, std::as_writable_bytes(std::span(list)));
  return list;
}

/// All ranks' lists, one after the other.
template <class T>
std::vector<T> gather_to_all(const Communicator& ranks, std::vector<T> own) {
  return from_first(ranks, gather_to_first(ranks, std::move(own)));
}

/// Plain values, lists of them and strings, as bytes that are read in the order of their writing.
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

/// Both wait until the packet has gone or come.
void send_packet(const Communicator& ranks, int to, const Packet& packet);
Packet receive_packet(const Communicator& ranks, int from);

}  // namespace cementite::detail
