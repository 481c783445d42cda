#pragma once

#include <array>
#include <vector>

#include "cementite/fem/grid/grid.hpp"

namespace cementite {

/// Fills the box from `lower` to `upper` with `counts` small boxes along the axes, each of which is
/// one cell, two triangles or six tetrahedra. All is numbered as in Ferrite.jl, from 0.
///
/// The facet sets are left and right (x), bottom and top (y in 2D, z in 3D), and front and back (y
/// in 3D). A list of one entry serves all axes. The box is by default [-1, 1] along each.
GridBase generate_grid(const Context& context, Shape shape, std::vector<Index> counts,
                       std::vector<double> lower = {}, std::vector<double> upper = {});

template <class Cell>
Grid<Cell> generate_grid(const Context& context, const std::array<Index, Cell::dim>& counts) {
  return Grid<Cell>(
      generate_grid(context, Cell::shape, std::vector<Index>(counts.begin(), counts.end())));
}

template <class Cell>
Grid<Cell> generate_grid(const Context& context, const std::array<Index, Cell::dim>& counts,
                         const Vec<Cell::dim>& lower, const Vec<Cell::dim>& upper) {
  return Grid<Cell>(
      generate_grid(context, Cell::shape, std::vector<Index>(counts.begin(), counts.end()),
                    std::vector<double>(lower.components, lower.components + Cell::dim),
                    std::vector<double>(upper.components, upper.components + Cell::dim)));
}

}  // namespace cementite
