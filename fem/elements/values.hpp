#pragma once

// The `cell` of an element routine as a value of its own, for use outside an assembler.

#include "cementite/fem/elements/cell.hpp"
#include "cementite/fem/elements/detail/point.hpp"

namespace cementite {
namespace detail {

/// Numbers the nodes of the fields F and later so that the cell's dofs are its local dofs.
template <int F = 0, class E>
CEMENTITE_INLINE void number_locally(CellContext<E>& context) {
  using Field = typename E::template Field<F>;
  CEMENTITE_UNROLL
  for (int n = 0; n < Field::n_nodes; ++n) {
    context.nodes[Field::first_node + n] =
        E::n_fields == 1 ? n : Field::first_dof + n * Field::n_components;
  }
  if constexpr (F + 1 < E::n_fields) number_locally<F + 1>(context);
}

}  // namespace detail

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
/// its points take an array that is indexed by local dof.
template <class Values>
CEMENTITE_INLINE Values
make_values(const Vec<Values::dim> (&vertices)[Values::Element::Cell::n_vertices], int facet = 0) {
  using E = typename Values::Element;
  detail::CellContext<E> context;
  context.side = facet;
  detail::number_locally(context);
  return Values(context, {detail::Geometry<typename E::Cell, typename E::Scalar>(vertices)});
}

}  // namespace cementite
