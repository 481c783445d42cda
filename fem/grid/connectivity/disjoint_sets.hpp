#pragma once

// Union-find on the host. Needs no Kokkos.

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// A group goes by its lowest member.
class DisjointSets {
 public:
  explicit DisjointSets(Index size) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Index find(Index k) {
    while (parents_[k] != k) k = parents_[k] = parents_[parents_[k]];
    return k;
  }

  void unite(Index a, Index b) {
    const Index first = find(a);
    const Index second = find(b);
    parents_[std::max(first, second)] = std::min(first, second);
  }

  /// Each member's group.
  std::vector<Index> groups() && {
    for (Index& parent : parents_) parent = parents_[parent];  // a parent is lower, and so final
    return std::move(parents_);
  }

 private:
  std::vector<Index> parents_;
};

}  // namespace cementite::detail
