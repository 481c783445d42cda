#pragma once

// The group of ranks that solve one problem, its global reductions, and errors that all ranks agree
// on. This header needs neither MPI nor Kokkos.

#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite {

namespace detail {
class Network;
}

/// The ranks that share a problem, one for each part. They are MPI processes, or the threads of
/// logical devices. Copies are cheap and refer to the same ranks.
///
/// The reductions, all_gather and concatenate are collective calls, and give bitwise the same
/// result on all ranks. They throw an MpiError if MPI fails.
class Communicator {
 public:
  /// A communicator of this process alone, which does not use MPI.
  Communicator() = default;

  /// All ranks that the launcher started, or this process alone in a build without MPI. Initialises
  /// MPI unless the program has done so, and in that case also finalises MPI at exit. Throws an
  /// InputError if the launcher started several processes that cannot communicate, because the
  /// build has no MPI or the launcher belongs to another MPI.
  static Communicator world();

  /// Returns world() under a launcher such as mpirun. Otherwise returns this process alone, without
  /// initialising MPI.
  static Communicator launched();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Replaces each value by its sum over all ranks.
  void sum(std::span<double> values) const;

  /// The sum, minimum or maximum of `value` over all ranks. A NaN on any rank gives NaN.
  [[nodiscard]] double sum(double value) const;
  [[nodiscard]] GlobalIndex sum(GlobalIndex value) const;
  [[nodiscard]] double min(double value) const;
  [[nodiscard]] double max(double value) const;

  /// The exclusive prefix sum: the sum of `value` over the ranks below this one.
  [[nodiscard]] GlobalIndex sum_below(GlobalIndex value) const;

  /// The values of all ranks, indexed by rank.
  [[nodiscard]] std::vector<GlobalIndex> all_gather(GlobalIndex value) const;

  /// The lists of all ranks, one after another in rank order. A list is a std::string, or a
  /// std::vector of numbers or plain structs.
  template <class List>
  [[nodiscard]] List concatenate(const List& own) const {
    using Value = typename List::value_type;
    static_assert(std::is_trivially_copyable_v<Value>,
                  "a list is sent byte for byte, so it must hold numbers or other plain structs");
    const std::vector<std::byte> bytes = concatenate_bytes(std::as_bytes(std::span(own)));
    List all(bytes.size() / sizeof(Value), Value{});
    if (!bytes.empty()) std::memcpy(static_cast<void*>(all.data()), bytes.data(), bytes.size());
    return all;
  }

  /// For the library's own use. network() is null for a process alone.
  explicit Communicator(std::shared_ptr<const detail::Network> network);
  [[nodiscard]] const detail::Network* network() const { return network_.get(); }

 private:
  [[nodiscard]] std::vector<std::byte> concatenate_bytes(std::span<const std::byte> own) const;

  std::shared_ptr<const detail::Network> network_;
  int rank_ = 0;
  int size_ = 1;
};

/// Runs `step`, which must not communicate. If `step` throws on any rank, all ranks throw the error
/// of the lowest such rank, so that none is left waiting. The exceptions of core/error.hpp keep
/// their types. Among several ranks, std::bad_alloc becomes a MemoryError, and any other
/// std::exception becomes an Error. The call is collective.
void agree_on_errors(const Communicator& ranks, const std::function<void()>& step);

}  // namespace cementite
