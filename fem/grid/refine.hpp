#pragma once

// Uniform refinement, and other functions that derive one grid from another. They run on the host
// in linear time, are collective, and carry all sets over.
//
// A new node joins a node set if the set holds all old nodes of the edge, face or cell in which the
// new node lies. However, a set that lies on the boundary gains only boundary nodes.

#include "cementite/fem/grid/grid.hpp"

namespace cementite {

namespace detail {

GridBase refined(const GridBase& grid, int times);

/// The type of a refined grid. It differs only for pyramids, whose children include tetrahedra.
template <class GridType>
struct Refined {
  using type = GridType;
};

template <>
struct Refined<Grid<Pyramid>> {
  using type = Grid<Pyramid, Tetrahedron>;
};

template <CellGeometry G>
struct Refined<Grid<CellType<Shape::pyramid, G>>> {
  using type = Grid<CellType<Shape::pyramid, G>, QuadraticTetrahedron>;
};

}  // namespace detail

/// Halves every edge, `times` times. A cell becomes 2, 4 or 8 of its kind, and a pyramid 6 pyramids
/// and 4 tetrahedra. New nodes lie on the old cells' curved geometry. Old nodes keep their numbers,
/// and the children of a cell are consecutive. Throws an InputError if `times` is negative, or if
/// the result is too large for 32-bit indices.
template <class GridType>
typename detail::Refined<GridType>::type refine(const GridType& grid, int times = 1) {
  return typename detail::Refined<GridType>::type(detail::refined(grid, times));
}

/// Returns the same cells with linear, quadratic or serendipity geometry. Added nodes lie on the
/// old geometry and are numbered last, and nodes that the cells no longer need are removed. Throws
/// an InputError if a cell becomes tangled.
GridBase with_geometry(const GridBase& grid, CellGeometry geometry);

/// Returns the same grid in a space of `dimension` dimensions. Added coordinates are 0. Throws an
/// InputError if a dropped coordinate is not 0, or if the cells do not fit that space.
GridBase embed(const GridBase& grid, int dimension);

}  // namespace cementite
