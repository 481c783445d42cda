#pragma once

// The patterns by which a parent cell is divided into children, in its reference shape. This header
// needs no Kokkos.

#include <cstdint>
#include <utility>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// A node of some child.
struct SplitPoint {
  bool on_cell_boundary = false;  ///< whether it lies in a facet, where cells can share it

  /// The nonzero BasisNode::weights of the point, as pairs of the parent's vertex and its weight.
  std::vector<std::pair<int, int>> vertices = {};

  /// The parent's nonzero shape functions at the point, as pairs of the node and the value. The
  /// list is empty for the parent's own nodes.
  std::vector<std::pair<int, double>> shape_values = {};

  /// A bit mask of the parent's nodes on the edge, face or cell in whose interior the point lies.
  std::uint32_t support = 0;
};

/// The children of one kind of cell.
struct SplitPattern {
  std::vector<SplitPoint> points;               ///< the parent's own nodes come first
  std::vector<CellKind> kinds;                  ///< of the children
  std::vector<int> cells;                       ///< each child's points, child after child
  std::vector<std::vector<FacetIndex>> facets;  ///< [parent's facet]: children's facets in it
};

/// The pattern that halves every edge. A tetrahedron has three such patterns, one for each diagonal
/// of its inner octahedron. `variant`, from 0 to 2, picks the diagonal that starts at the midpoint
/// between the vertices 0 and variant + 1.
SplitPattern refinement_pattern(CellKind kind, int variant);

/// The pattern with one child, which fills its parent and has the given geometry.
SplitPattern geometry_pattern(CellKind kind, CellGeometry geometry);

}  // namespace cementite::detail
