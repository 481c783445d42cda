#pragma once

// Handlers and rules that are chosen at run time, so that one kernel serves many tests.

#include "cementite/fem/dofs/dof_handler.hpp"
#include "cementite/fem/elements/quadrature.hpp"

namespace cementite::test {

template <int Dim, int... Components>
using AnyDofs = DofHandler<Grid<AnyCell<Dim>>, AnyInterpolation<Components>...>;

/// One field, "u".
template <int Dim, int Components = 1>
AnyDofs<Dim, Components> any_dofs(const GridBase& grid, int order,
                                  Family family = Family::lagrange) {
  return AnyDofs<Dim, Components>(Grid<AnyCell<Dim>>(grid), {"u", {family, order}});
}

/// One scalar field, "u", in two or three dimensions.
inline DofHandlerBase scalar_dofs(const GridBase& grid, int order,
                                  Family family = Family::lagrange) {
  if (grid.dimension() == 2) return any_dofs<2>(grid, order, family);
  return any_dofs<3>(grid, order, family);
}

/// QuadratureRule<order> or, for order 0, eight collapsed Gauss points per direction.
inline CustomQuadrature any_rule(int order) {
  CustomQuadrature rule;
  for (const Shape shape : {Shape::line, Shape::triangle, Shape::quadrilateral, Shape::tetrahedron,
                            Shape::hexahedron, Shape::wedge, Shape::pyramid}) {
    rule[shape] = order > 0 ? quadrature_points(shape, order) : collapsed_gauss_points(shape, 8);
  }
  return rule;
}

}  // namespace cementite::test
