#pragma once

// Remembers which right-hand sides have been constrained. This header needs no Kokkos.

#include <algorithm>
#include <deque>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// The most recent right-hand sides that a handler has constrained. They are identified by
/// checksum, so a copy counts as the original, and a vector that has been modified in any way does
/// not.
class LoadHistory {
 public:
  struct Load {
    GlobalIndex checksum;  ///< of the vector after it was constrained
    GlobalIndex matrix;    ///< the number of its matrix or, if it has none, of the latest one
    bool lifted;           ///< whether nonzero prescribed values went into the vector
    bool changed;          ///< whether constraining changed the vector
  };

  GlobalIndex number_next_matrix() { return ++latest_matrix_; }
  [[nodiscard]] GlobalIndex latest_matrix() const { return latest_matrix_; }

  void add(const Load& load) {
    if (loads_.size() == capacity) loads_.pop_back();
    loads_.push_front(load);
  }

  /// Whether a remembered load has this checksum and passes `test`.
  template <class Test>
  [[nodiscard]] bool has(GlobalIndex checksum, const Test& test) const {
    return std::ranges::any_of(
        loads_, [&](const Load& load) { return load.checksum == checksum && test(load); });
  }

 private:
  static constexpr std::size_t capacity = 1024;

  GlobalIndex latest_matrix_ = 0;
  std::deque<Load> loads_;
};

}  // namespace cementite::detail
