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

  /// [point]: the factor of its value in the polynomial's value at x.
  [[nodiscard]] std::vector<double> weights_at(const ReferencePoint& x) const;
};

/// The fit of the highest total degree that the points determine well, with the tensor products of
/// the shape's Lagrange elements as far as they determine those too. If the weights are positive
/// they weight the squares, so that the fit has the integral that the rule gives.
PointFit fit_to_points(Shape shape, const std::vector<QuadraturePoint>& points);

/// The fit of a given degree. It leaves out the monomials that the points cannot tell from others,
/// as on an edge or a face of the shape.
PointFit fit_of_degree(Shape shape, int degree, const std::vector<QuadraturePoint>& points);

}  // namespace cementite::detail
