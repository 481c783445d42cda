#pragma once

// Union-find on the host, for connected components. This header needs no Kokkos.

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// Disjoint sets of the numbers 0 to size - 1, with path halving. The representative of a set is
/// its lowest member.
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

  /// The representative of each number's set.
  std::vector<Index> groups() && {
    // A parent is lower than its child, so one ascending pass resolves every chain.
    for (Index& parent : parents_) parent = parents_[parent];
    return std::move(parents_);
  }

 private:
  std::vector<Index> parents_;
};

}  // namespace cementite::detail
