#pragma once

// Local refinement and coarsening, on the device.

#include <cstdint>

#include "cementite/fem/grid/cell_data.hpp"
#include "cementite/fem/grid/refine.hpp"

namespace cementite {

/// What `adapt` is to do with a cell.
enum class Mark : std::uint8_t { keep, refine, coarsen };

namespace detail {

GridBase adapted(const GridBase& grid, const CellData<Mark>& marks);

}  // namespace detail

/// Returns a grid in which the marked cells are refined or coarsened by one level, with all sets.
///
/// A grid of lines, triangles or tetrahedra is bisected and stays conforming. In any other grid, a
/// cell is split as by `refine`, which leaves hanging nodes, and cells that touch differ by at most
/// one level. Either rule may refine further cells. Cells are merged only if they came from one
/// cell, are all marked, and belong to the same sets.
///
/// Only the marks of owned cells count. The call is collective, and moves cells between the parts
/// if the load is uneven. Throws an InputError if the marks belong to another grid, or if a cell
/// would become too small for the precision of its coordinates.
template <class GridType>
typename detail::Refined<GridType>::type adapt(const GridType& grid, const CellData<Mark>& marks) {
  return typename detail::Refined<GridType>::type(detail::adapted(grid, marks));
}

/// How often `adapt` has split each cell's ancestors. It is 0 in a grid that was not adapted.
CellData<int> refinement_levels(const GridBase& grid);

/// Whether some part of the grid has a hanging node.
bool has_hanging_nodes(const GridBase& grid);

}  // namespace cementite
