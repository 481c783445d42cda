#pragma once

// The group of ranks that solve one problem, and its global reductions. This header needs neither
// MPI nor Kokkos.

#include <memory>
#include <span>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite {

namespace detail {
class Network;
}

/// The ranks that share a problem, one for each part. They are MPI processes, or the threads of
/// logical devices. Copies are cheap and refer to the same ranks.
///
/// The reductions and all_gather are collective calls, and give bitwise the same result on all
/// ranks. They throw an MpiError if MPI fails.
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

  /// For the library's own use. network() is null for a process alone.
  explicit Communicator(std::shared_ptr<const detail::Network> network);
  [[nodiscard]] const detail::Network* network() const { return network_.get(); }

 private:
  std::shared_ptr<const detail::Network> network_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace cementite
