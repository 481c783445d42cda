#pragma once

// This header needs no Kokkos.

#include <algorithm>
#include <deque>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// The last right-hand sides that a constraint handler has treated. It knows them by their
/// checksums, so a copy counts as the original, and one that was overwritten in any way does not.
class LoadHistory {
 public:
  struct Load {
    GlobalIndex checksum;
    GlobalIndex matrix;  ///< the number of the constrained matrix or, if none, of the latest
    bool lifted;         ///< whether prescribed values other than 0 went into it
    bool changed;
  };

  GlobalIndex number_next_matrix() { return ++latest_matrix_; }
  [[nodiscard]] GlobalIndex latest_matrix() const { return latest_matrix_; }

  void add(const Load& load) {
    if (loads_.size() == capacity) loads_.pop_back();
    loads_.push_front(load);
  }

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
