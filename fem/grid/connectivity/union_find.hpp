#pragma once

// A disjoint-set forest that device kernels can update concurrently, to find connected components.

#include "cementite/core/device/arrays.hpp"

namespace cementite::detail {

/// Lock-free union-find (Jaiganesh and Burtscher 2018). A parent's index is always lower than its
/// child's, so each root is the lowest member of its set, whatever the order of the threads.
struct DeviceUnionFind {
  Index* parents;  ///< [member], on the device; a root is its own parent

  [[nodiscard]] KOKKOS_FUNCTION Index root(Index i) const {
    volatile Index* parent = parents;
    for (Index up = parent[i]; up != i;) {
      const Index next = parent[up];
      if (next != up) parent[i] = next;  // path splitting; any ancestor is a valid parent
      i = up;
      up = next;
    }
    return i;
  }

  KOKKOS_FUNCTION void join(Index a, Index b) const {
    for (a = root(a), b = root(b); a != b; a = root(a), b = root(b)) {
      const Index high = max(a, b);
      const Index found = Kokkos::atomic_compare_exchange(parents + high, high, min(a, b));
      if (found == high) return;
      b = min(a, b);
      a = found;
    }
  }
};

}  // namespace cementite::detail
