#pragma once

// How the cells of an adapted grid derive from those of the grid before it. Values are transferred
// along these links.

#include <cstdint>
#include <memory>

#include "cementite/fem/grid/adaptivity/bisection.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"

namespace cementite::detail {

/// Where a cell lies in an ancestor. The map between their reference shapes is affine, and keeps
/// the orientation.
struct Subcell {
  static constexpr int total_weight = 64;

  /// [vertex]: byte w is the weight of the ancestor's vertex w.
  std::uint64_t vertices[8] = {};

  /// The linear shape function of the ancestor's vertex w at the cell's vertex v.
  [[nodiscard]] CEMENTITE_INLINE double weight(int v, int w) const {
    return static_cast<double>(vertices[v] >> 8 * w & 0xFFU) / total_weight;
  }

  CEMENTITE_INLINE static Subcell whole() {
    Subcell all;
    for (int v = 0; v < 8; ++v) all.vertices[v] = std::uint64_t{total_weight} << 8 * v;
    return all;
  }

  /// Becomes a child of the simplex that it is.
  CEMENTITE_INLINE void bisect(SimplexMarking marking, int child) {
    const std::uint64_t middle = (vertices[marking.end(0)] + vertices[marking.end(1)]) / 2;
    vertices[marking.end(1 - child)] = middle;
  }
};

/// A Subcell in few bits. 0 is the whole cell. After bisection, it holds the ancestor's marking and
/// the cell's place in the binary tree below it, where place k has the children 2 k and 2 k + 1.
/// Otherwise it is 1 plus the child's number in Descents::children.
using Descent = std::uint32_t;

CEMENTITE_INLINE Descent bisected(SimplexMarking ancestor, int place) {
  return place == 1 ? 0 : Descent{ancestor.bits} << 8U | static_cast<Descent>(place);
}

/// Expands descents in kernels.
struct Descents {
  DeviceArray<Subcell> children = {};  ///< of all split patterns; empty after bisection
  int n_vertices = 0;                  ///< of the simplices that are bisected

  [[nodiscard]] KOKKOS_FUNCTION Subcell operator()(Descent descent) const {
    if (descent > 0 && children.size() > 0) return children(descent - 1);
    SimplexMarking marking{static_cast<std::uint16_t>(descent >> 8U)};
    return of_place(static_cast<int>(descent & 0xFFU), marking);
  }

  /// The descendant of a simplex at a place in its tree. `marking` becomes the descendant's.
  KOKKOS_FUNCTION Subcell of_place(int place, SimplexMarking& marking) const {
    Subcell cell = Subcell::whole();
    for (int depth = 6; depth >= 0; --depth) {
      if (place >> (depth + 1) == 0) continue;
      const int child = place >> depth & 1;
      cell.bisect(marking, child);
      marking = marking.child(child, n_vertices);
    }
    return cell;
  }
};

struct CellLink {
  Index source = 0;  ///< an entry of Adaptation::sources
  Descent descent = 0;
};

/// A new cell with one link is its source or a descendant of it, and the descent places the new
/// cell in the source. A new cell with several links is their parent, and each descent places that
/// source in the new cell.
struct Adaptation {
  std::weak_ptr<const GridState> from;

  /// The former grid's owned cells, in its order, and as ghosts the other sources.
  IndexMap sources;

  DeviceArray<Index> offsets = {};  ///< [new cell + 1], ghost cells included, in `links`
  DeviceArray<CellLink> links = {};
  Descents descents = {};
};

}  // namespace cementite::detail
