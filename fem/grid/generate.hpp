#pragma once

// Generators of structured grids on boxes and quadrilaterals.

#include <array>
#include <vector>

#include "cementite/fem/grid/grid.hpp"

namespace cementite {

/// Fills the box from `lower` to `upper` with `counts` small boxes along the axes. Each small box
/// is one cell, two triangles or wedges, or six tetrahedra or pyramids. Cells and nodes are
/// numbered as in Ferrite.jl, from 0. The nodes of curved kinds are numbered by position: x
/// fastest, then y, then z.
///
/// The facet sets are left and right (x), bottom and top (y in 2D, z in 3D), and front and back (y
/// in 3D). A list of one entry serves all axes. The default box is [-1, 1] along each axis. On
/// several parts, the call is collective, and each part generates only the cells that it holds.
///
/// Throws an InputError if a list has the wrong length, a count is below 1, the box is empty or not
/// finite, or a part is too large for 32-bit indices.
GridBase generate_grid(const Context& context, CellKind kind, std::vector<Index> counts,
                       std::vector<double> lower = {}, std::vector<double> upper = {});

/// Fills the box [-1, 1] along each axis with cells of the type `Cell`.
template <class Cell>
Grid<Cell> generate_grid(const Context& context, const std::array<Index, Cell::dim>& counts) {
  return Grid<Cell>(generate_grid(context, {Cell::shape, Cell::geometry},
                                  std::vector<Index>(counts.begin(), counts.end())));
}

/// Fills the box from `lower` to `upper` with cells of the type `Cell`.
template <class Cell>
Grid<Cell> generate_grid(const Context& context, const std::array<Index, Cell::dim>& counts,
                         const Vec<Cell::dim>& lower, const Vec<Cell::dim>& upper) {
  return Grid<Cell>(generate_grid(
      context, {Cell::shape, Cell::geometry}, std::vector<Index>(counts.begin(), counts.end()),
      std::vector<double>(lower.components, lower.components + Cell::dim),
      std::vector<double>(upper.components, upper.components + Cell::dim)));
}

namespace detail {

GridBase generate_from_corners(const Context& context, CellKind kind,
                               const std::array<Index, 2>& counts,
                               const std::array<Vec<2>, 4>& corners);

}  // namespace detail

/// Fills a quadrilateral with a bilinear image of the unit square's grid. Throws an InputError
/// unless the quadrilateral is convex and its corners run anticlockwise.
template <class Cell>
Grid<Cell> generate_grid(const Context& context, const std::array<Index, 2>& counts,
                         const Vec<2>& lower_left, const Vec<2>& lower_right,
                         const Vec<2>& upper_right, const Vec<2>& upper_left) {
  static_assert(Cell::dim == 2, "only 2D grids are made from four corners");
  return Grid<Cell>(
      detail::generate_from_corners(context, {Cell::shape, Cell::geometry}, counts,
                                    {lower_left, lower_right, upper_right, upper_left}));
}

}  // namespace cementite
