#pragma once

// What the library asks of MPI, on host memory. This header needs neither MPI nor Kokkos.

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// Runs `step`, which must not wait for other ranks. If it throws on any rank, all throw what the
/// lowest of those did.
void agree_on_errors(const Communicator& ranks, const std::function<void()>& step);

// All below is for communicators of more than one rank.

/// `all` takes each rank's `own`, by rank. They are of one size, which is below 2 GiB.
void all_gather_bytes(const Communicator& ranks, std::span<const std::byte> own, void* all);

void broadcast_bytes(const Communicator& ranks, int root, std::span<std::byte> bytes);

/// Leaves the sums on rank 0.
void sum_to_first(const Communicator& ranks, std::span<double> values);

/// Gives rank p `values[p]`, and returns what each rank had for this one.
std::vector<Index> all_to_all(const Communicator& ranks, const std::vector<Index>& values);

/// Messages under way, of any size. Those between two ranks match in the order of the calls, and
/// empty ones are left out. Their memory must last until `wait` or the destructor.
class Messages {
 public:
  explicit Messages(Communicator ranks);
  Messages(const Messages&) = delete;
  Messages& operator=(const Messages&) = delete;
  ~Messages();

  void receive(int from, void* data, std::size_t bytes);
  void send(int to, const void* data, std::size_t bytes);
  void wait();

 private:
  struct Requests;

  Communicator ranks_;
  std::unique_ptr<Requests> requests_;
};

}  // namespace cementite::detail
