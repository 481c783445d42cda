#pragma once

#include <span>

#include "cementite/core/index.hpp"

namespace cementite {

/// The ranks that share a problem, one part each. Every global reduction goes through it. This
/// release runs one part, so each reduction is over one value.
class Communicator {
 public:
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Replaces each value by its sum over all ranks.
  void sum(std::span<double> /*values*/) const {}

  [[nodiscard]] double sum(double value) const { return value; }
  [[nodiscard]] GlobalIndex sum(GlobalIndex value) const { return value; }
  [[nodiscard]] double min(double value) const { return value; }
  [[nodiscard]] double max(double value) const { return value; }

  /// The sum over the ranks below this one.
  [[nodiscard]] GlobalIndex sum_below(GlobalIndex /*value*/) const { return 0; }

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace cementite
