#pragma once

#include <cementite/core/mechanics.hpp>

// The strain energy density of a compressible Neo-Hookean solid. Its stress and its tangent are
// left to automatic differentiation.
struct NeoHooke {
  double lambda;
  double mu;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Solution& u) const {
    using namespace cementite;
    const auto F = identity<Cell::dim>() + u.gradient();
    const auto J = det(F);
    return mu / 2 * (ddot(F, F) - Cell::dim) + (lambda / 2 * (J - 1) * (J - 1) - mu * log(J));
  }
};
