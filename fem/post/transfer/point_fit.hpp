#pragma once

// The least-squares fit of a polynomial to values at the points of a quadrature rule. This header
// needs no Kokkos.

#include <vector>

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/elements/quadrature.hpp"

namespace cementite::detail {

struct PointFit {
  std::vector<Monomial> monomials;
  std::vector<double> coefficients;  ///< [monomial][point]: maps the values to the polynomial
};

/// The fit of the highest degree that the points determine well. The degree counts as in the
/// Lagrange elements of the shape. If the weights are positive they weight the squares, so that the
/// fit has the integral that the rule gives.
PointFit fit_to_points(Shape shape, const std::vector<QuadraturePoint>& points);

}  // namespace cementite::detail
