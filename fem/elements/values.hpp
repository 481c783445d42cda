#pragma once

// The `cell` of an element routine as a value of its own, for use outside an assembler.

#include "cementite/fem/elements/cell.hpp"
#include "cementite/fem/elements/detail/point.hpp"

namespace cementite {

/// The shape functions of one cell at its quadrature points, on the host or in a kernel. It is a
/// RoutineCell whose test and trial functions convert to their local dof numbers, and it has the
/// constants `n_dofs` and `n_points`.
///
/// `Cell` is a straight line, simplex, quadrilateral or hexahedron, `Rule` a QuadratureRule or
/// DefaultQuadrature, and `T` float or double. Each field has a Lagrange interpolation of order 1
/// to 3.
template <class Cell, class Rule, class T, class... Interpolations>
using CellValues =
    detail::WholeCell<detail::Element<detail::Layout<Cell, Interpolations...>, Rule, T>, true>;

/// CellValues on one facet of a cell. It is a FacetCell, so its points have a normal.
template <class Cell, class Rule, class T, class... Interpolations>
using FacetValues =
    detail::WholeCell<detail::Element<detail::Layout<Cell, Interpolations...>, Rule, T, true>,
                      true>;

/// Builds the CellValues or FacetValues of a cell that belongs to no grid, from its vertices and,
/// for FacetValues, the local number of the facet. The cell's `id()` is 0. The `function_` calls of
/// its points take an array that is indexed by local dof, and may be used only if there is one
/// field.
template <class Values>
CEMENTITE_INLINE Values
make_values(const Vec<Values::dim> (&vertices)[Values::Element::Cell::n_vertices], int facet = 0) {
  using E = typename Values::Element;
  detail::CellContext<E> context;
  context.side = facet;
  CEMENTITE_UNROLL
  for (int n = 0; n < E::n_nodes; ++n) context.nodes[n] = n;
  return Values(context, {detail::Geometry<typename E::Cell, typename E::Scalar>(vertices)});
}

}  // namespace cementite
