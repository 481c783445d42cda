#pragma once

// New grids from old ones, made on the host in linear time. All sets are carried over.
//
// A new node joins a node set that holds all old nodes of the edge, face or cell that it lies in.
// But a set that is a part of the boundary gains only boundary nodes.

#include "cementite/fem/grid/grid.hpp"

namespace cementite {

namespace detail {

GridBase refined(const GridBase& grid, int times);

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

/// Halves every edge, `times` over. A cell becomes 2, 4 or 8 of its kind, and a pyramid 6 pyramids
/// and 4 tetrahedra. New nodes lie on the old cells' curved geometry. Old nodes keep their numbers,
/// and the children of a cell are consecutive.
template <class GridType>
typename detail::Refined<GridType>::type refine(const GridType& grid, int times = 1) {
  return typename detail::Refined<GridType>::type(detail::refined(grid, times));
}

/// The same cells with other nodes. Added nodes lie on the old geometry and come last; nodes that
/// the cells no longer need are removed.
GridBase with_geometry(const GridBase& grid, CellGeometry geometry);

/// The same grid in a space of `dimension` dimensions. Added coordinates are 0, and dropped ones
/// must be.
GridBase embed(const GridBase& grid, int dimension);

}  // namespace cementite
