#pragma once

// This header needs neither MPI nor Kokkos.

#include <memory>
#include <span>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite {

namespace detail {
class Network;
}

/// The ranks that share a problem, one part each: MPI's, or the threads of logical devices. Every
/// global reduction goes through it, and gives all ranks the same bits. Copies are cheap and mean
/// the same.
class Communicator {
 public:
  /// This process alone, with no use of MPI.
  Communicator() = default;

  /// All the ranks that mpirun started. It starts MPI unless the program has, and if it did, MPI
  /// ends with the program. In a build without MPI it is this process alone.
  static Communicator world();

  /// The same under a launcher such as mpirun, and else this process alone, without starting MPI.
  static Communicator launched();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Replaces each value by its sum over all ranks.
  void sum(std::span<double> values) const;

  [[nodiscard]] double sum(double value) const;
  [[nodiscard]] GlobalIndex sum(GlobalIndex value) const;
  [[nodiscard]] double min(double value) const;
  [[nodiscard]] double max(double value) const;

  /// The sum over the ranks below this one.
  [[nodiscard]] GlobalIndex sum_below(GlobalIndex value) const;

  /// Every rank's value, by rank.
  [[nodiscard]] std::vector<GlobalIndex> all_gather(GlobalIndex value) const;

  /// For the library's own use. The network is null for a process alone.
  explicit Communicator(std::shared_ptr<const detail::Network> network);
  [[nodiscard]] const detail::Network* network() const { return network_.get(); }

 private:
  std::shared_ptr<const detail::Network> network_;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace cementite
