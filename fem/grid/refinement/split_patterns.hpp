#pragma once

// How one cell is replaced by others, in its reference shape. Needs no Kokkos.

#include <cstdint>
#include <utility>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// A node of some child.
struct SplitPoint {
  bool on_rim = false;  ///< whether it lies in a facet, so that other cells can have it too

  /// The parent's vertices whose BasisNode::weights there are not 0, and those weights.
  std::vector<std::pair<int, int>> vertices = {};

  /// The parent's nodes whose shape functions there are not 0, and their values.
  std::vector<std::pair<int, double>> shares = {};

  /// A bit for each of the parent's nodes on the edge, face or cell that the point lies inside.
  std::uint32_t support = 0;
};

struct SplitPattern {
  std::vector<SplitPoint> points;               ///< the parent's own nodes come first
  std::vector<CellKind> kinds;                  ///< of the children
  std::vector<int> cells;                       ///< each child's points, child after child
  std::vector<std::vector<FacetIndex>> facets;  ///< [parent's facet]: children's facets in it
};

/// Halves every edge. A tetrahedron has three patterns, and `variant` says which of its inner
/// diagonals becomes an edge: the one from the middle of edge 0-(variant + 1).
SplitPattern refinement_pattern(CellKind kind, int variant);

/// One child that fills its parent.
SplitPattern geometry_pattern(CellKind kind, CellGeometry geometry);

}  // namespace cementite::detail
