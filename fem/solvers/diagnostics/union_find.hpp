#pragma once

#include "cementite/core/device/arrays.hpp"

namespace cementite::detail {

/// Union-find with no locks (Jaiganesh and Burtscher 2018). A parent is always lower than its
/// child, so the roots do not depend on the order in which threads come.
struct Forest {
  Index* parents;

  [[nodiscard]] KOKKOS_FUNCTION Index root(Index i) const {
    volatile Index* parent = parents;
    for (Index up = parent[i]; up != i;) {
      const Index next = parent[up];
      if (next != up) parent[i] = next;  // any ancestor will do, so writers cannot clash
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
