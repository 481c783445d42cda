#pragma once

// The residual of steady incompressible flow, with the velocity and the pressure as its fields.
// Where the velocity is free on the boundary, viscosity du/dn = p n, which suits an outlet.

#include <cementite.hpp>

struct NavierStokes {
  double density, viscosity;

  template <class Cell, class Point, class Solution, class Residual>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& flow,
                                  Residual& re) const {
    using cementite::field;
    const auto gradient = flow.gradient(field<0>);
    const auto inertia = density * dot(gradient, flow.value(field<0>));
    const auto stress =
        viscosity * gradient - flow.value(field<1>) * cementite::identity<Cell::dim>();
    for (auto v : cell.test_functions(field<0>)) {
      re(v) += (dot(inertia, qp.shape_value(v)) + ddot(stress, qp.shape_gradient(v))) * qp.dV();
    }
    for (auto q : cell.test_functions(field<1>))
      re(q) -= trace(gradient) * qp.shape_value(q) * qp.dV();
  }
};
