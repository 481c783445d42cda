#pragma once

#include "cementite/fem/elements/detail/point.hpp"

namespace cementite {

/// The shape functions of one cell at its quadrature points, on the host or in a kernel: the
/// `cell` of a routine, whole. Its test and trial functions convert to their local dof numbers.
template <class Cell, class Rule, class T, class... Interpolations>
using CellValues =
    detail::WholeCell<detail::Element<detail::Layout<Cell, Interpolations...>, Rule, T>, true>;

/// The same on one facet of a cell; its points have a normal.
template <class Cell, class Rule, class T, class... Interpolations>
using FacetValues =
    detail::WholeCell<detail::Element<detail::Layout<Cell, Interpolations...>, Rule, T, true>,
                      true>;

/// CellValues or FacetValues for a cell that is in no grid. Its dofs are 0, 1, ... if it has one
/// field.
template <class Values>
CEMENTITE_INLINE Values
make_values(const Vec<Values::dim> (&vertices)[Values::Element::Cell::n_vertices], int facet = 0) {
  using E = typename Values::Element;
  detail::CellContext<E> place;
  place.side = facet;
  CEMENTITE_UNROLL
  for (int n = 0; n < E::n_nodes; ++n) place.nodes[n] = n;
  return Values(place, {detail::Geometry<typename E::Cell, typename E::Scalar>(vertices)});
}

}  // namespace cementite
