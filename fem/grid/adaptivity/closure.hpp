#pragma once

// Finds the cells that have to be split besides the marked ones, so that a bisected mesh conforms,
// any other keeps its 2:1 balance, and periodic sides match. The result is the least such
// refinement, so it depends neither on the order of the cells nor on the parts.

#include <cstdint>

#include "cementite/fem/grid/adapt.hpp"
#include "cementite/fem/grid/adaptivity/twins.hpp"

namespace cementite::detail {

/// The splits below a cell: bit k is set if the descendant at place k is split, where the cell has
/// place 1, as in a Descent. Only bisection uses higher places.
using SplitTree = std::uint64_t;
inline constexpr SplitTree split_once = 2;

CEMENTITE_INLINE bool is_split(SplitTree tree, int place) {
  return place < 64 && (tree >> place & 1U) != 0;
}

CEMENTITE_INLINE int count_splits(SplitTree tree) {
  int count = 0;
  for (; tree != 0; tree &= tree - 1) ++count;
  return count;
}

/// Marks each root's longest edge, and that of each face, for bisection.
void choose_refinement_edges(const GridBase& grid, const ForestView& view, const Twins& twins);

/// Returns the tree of each cell, ghosts included. The call is collective.
DeviceArray<SplitTree> close_refinement(const GridBase& grid, const ForestView& view,
                                        const Twins& twins, const CellDataView<const Mark>& marks);

/// [node]: the highest level that a cell with this vertex has after a split by patterns.
DeviceArray<int> highest_levels_after(const GridBase& grid, const ForestView& view,
                                      const DeviceArray<SplitTree>& trees);

/// The hanging entities if they tell more than the vertices do. Of two quadrilaterals or hexahedra
/// that touch, one has a vertex of the other.
DeviceArray<HangingEntity> contacts_beside_vertices(const GridBase& grid, const ForestView& view);

}  // namespace cementite::detail
