#pragma once

// Quadrature rules: the types that select a rule for an assembler or an integral, and the functions
// that list a rule's points. This header needs no Kokkos.

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "cementite/fem/elements/rules/simplex_rules.hpp"
#include "cementite/fem/elements/shape.hpp"

namespace cementite {

/// Which published rules a QuadratureRule uses.
enum class QuadratureFamily {
  /// Gauss-Legendre on lines, quadrilaterals and hexahedra; Dunavant on triangles; on tetrahedra
  /// Keast up to order 5 and Witherden-Vincent above; Witherden-Vincent on wedges and pyramids.
  standard,
  /// The same, but Witherden-Vincent on tetrahedra at every order: their weights are positive.
  witherden_vincent,
};

/// Selects a rule at compile time. As in Ferrite, the order is the number of points per direction
/// on lines, quadrilaterals and hexahedra, and the degree of exactness on the other shapes. On a
/// facet, it is the order of the rule for the facet's own shape.
template <int Order, QuadratureFamily Family = QuadratureFamily::standard>
struct QuadratureRule {
  static_assert(Order >= 1 && Order <= 8, "quadrature rules have orders from 1 to 8");
  static constexpr int order = Order;
  static constexpr QuadratureFamily family = Family;
};

/// The lowest rule with positive weights that is exact for the mass matrix of an undistorted cell.
struct DefaultQuadrature {};

/// A point in reference coordinates, and its weight. The weights of a rule add up to the volume of
/// the reference shape.
struct QuadraturePoint {
  double coordinates[3] = {};
  double weight = 0;

  friend constexpr bool operator==(const QuadraturePoint&, const QuadraturePoint&) = default;
};

/// Points and weights of your own, in reference coordinates, for each shape that occurs:
/// `CustomQuadrature{{Shape::triangle, points}}`. On facets it needs the facets' own shapes.
using CustomQuadrature = std::map<Shape, std::vector<QuadraturePoint>>;

/// The points of `QuadratureRule<order, family>` on a reference shape. Throws an InputError unless
/// the order is from 1 to 8.
std::vector<QuadraturePoint> quadrature_points(
    Shape shape, int order, QuadratureFamily family = QuadratureFamily::standard);

template <int Order, QuadratureFamily Family>
std::vector<QuadraturePoint> quadrature_points(Shape shape, QuadratureRule<Order, Family>) {
  return quadrature_points(shape, Order, Family);
}

/// The rule of n Gauss points per direction on a cube that is collapsed onto the shape (the Duffy
/// transformation). Unlike the symmetric rules, it is exact for a pyramid's rational functions.
/// Throws an InputError unless n is from 1 to 32.
std::vector<QuadraturePoint> collapsed_gauss_points(Shape shape, int n);

namespace detail {

struct RuleChoice {
  int order;
  QuadratureFamily family;
};

/// The rule that DefaultQuadrature selects for functions of this Basis::degree, on a shape other
/// than a wedge or a pyramid. It needs positive weights, which Dunavant's rules have at even orders
/// and Keast's up to order 2.
constexpr RuleChoice default_rule(Shape shape, int degree) {
  if (!reference_shape(shape).simplex) return {degree + 1, QuadratureFamily::standard};
  const bool keast_fails = shape == Shape::tetrahedron && degree > 1;
  return {std::max(1, 2 * degree),
          keast_fails ? QuadratureFamily::witherden_vincent : QuadratureFamily::standard};
}

/// The points of DefaultQuadrature for functions of this Basis::degree.
std::vector<QuadraturePoint> default_points(Shape shape, int degree);

struct GaussPoint {
  double x;
  double weight;
};

/// Point k, in ascending order, of the n-point Gauss-Legendre rule on [-1, 1].
constexpr GaussPoint gauss_point(int n, int k) {
  // Newton's method on the Legendre polynomial, from the asymptotic estimate -cos(angle) of the
  // root. The cosine is a Taylor series, because std::cos is not constexpr.
  const double angle = 3.141592653589793 * (k + 0.75) / (n + 0.5);
  double x = 0;
  double term = -1;
  for (int m = 2; m <= 24; m += 2) {
    x += term;
    term *= -angle * angle / (m * (m - 1));
  }
  double slope = 1;
  for (int step = 0; step < 6; ++step) {
    double before = 1;
    double value = x;
    for (int m = 2; m <= n; ++m) {
      const double next = ((2 * m - 1) * x * value - (m - 1) * before) / m;
      before = value;
      value = next;
    }
    slope = n * (before - x * value) / (1 - x * x);
    x -= value / slope;
  }
  return {2 * k + 1 == n ? 0 : x, 2 / ((1 - x * x) * slope * slope)};
}

/// Calls `visit` with each point of a rule on a reference shape other than a wedge or a pyramid.
template <class Visit>
constexpr void for_each_quadrature_point(Shape kind, int order, QuadratureFamily family,
                                         const Visit& visit) {
  const ReferenceShape shape = reference_shape(kind);
  if (!shape.simplex) {
    GaussPoint line[8] = {};
    for (int k = 0; k < order; ++k) line[k] = gauss_point(order, k);
    const int size = order * (shape.dim > 1 ? order : 1) * (shape.dim > 2 ? order : 1);
    for (int q = 0; q < size; ++q) {
      QuadraturePoint point{{}, 1};
      for (int d = 0, rest = q; d < shape.dim; ++d, rest /= order) {
        point.coordinates[d] = line[rest % order].x;
        point.weight *= line[rest % order].weight;
      }
      visit(point);
    }
    return;
  }
  std::span<const Orbit> orbits = witherden_vincent_orbits;
  if (family == QuadratureFamily::standard && order <= 5) orbits = keast_orbits;
  if (shape.dim == 2) orbits = dunavant_orbits;
  for (Orbit orbit : orbits) {
    if (orbit.degree != order) continue;
    double* b = orbit.barycentric;
    do {
      visit(QuadraturePoint{{b[0], b[1], shape.dim == 3 ? b[2] : 0}, orbit.weight});
    } while (std::next_permutation(b, b + shape.dim + 1));
  }
}

}  // namespace detail

}  // namespace cementite
