#pragma once

// The marked simplices of Arnold, Mukherjee and Pouly (SIAM J. Sci. Comput. 22, 2000). On
// triangles, their rule is newest vertex bisection. A child has its parent's vertices in the same
// order, with the new vertex in place of the one that it loses, so it keeps the orientation.

#include <cstdint>

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

/// The refinement edge of a simplex and, for a tetrahedron, a marked edge of each face and a flag.
struct SimplexMarking {
  std::uint16_t bits = 0;

  /// `peaks` has two bits for each face: see `peak`.
  CEMENTITE_INLINE static SimplexMarking of(int a, int b, int peaks, bool flagged) {
    return {static_cast<std::uint16_t>(a | b << 2 | peaks << 4 | (flagged ? 1 << 12 : 0))};
  }

  /// The end of the refinement edge that child 0 or 1 keeps.
  [[nodiscard]] CEMENTITE_INLINE int end(int child) const { return bits >> 2 * child & 3; }

  /// In the face opposite `vertex`, the vertex that is not on the marked edge.
  [[nodiscard]] CEMENTITE_INLINE int peak(int vertex) const { return bits >> (4 + 2 * vertex) & 3; }

  [[nodiscard]] CEMENTITE_INLINE SimplexMarking child(int which, int n_vertices) const {
    const int kept = end(which), fresh = end(1 - which);
    if (n_vertices == 2) return *this;
    if (n_vertices == 3) return of(kept, 3 - kept - fresh, 0, false);
    // The inherited face keeps its marked edge, which becomes the refinement edge. The other faces
    // are marked opposite the new vertex, except for the inner one of a flagged planar parent.
    const int apex = peak(fresh);
    const bool planar = peak(kept) == apex;
    const bool flagged = (bits >> 12) != 0;
    int peaks = 0;
    for (int v = 0; v < 4; ++v)
      peaks |= (v == fresh || (v == kept && planar && flagged) ? apex : fresh) << 2 * v;
    int a = 0;
    while (a == fresh || a == apex) ++a;
    return of(a, 6 - fresh - apex - a, peaks, planar && !flagged);
  }
};

}  // namespace cementite::detail
