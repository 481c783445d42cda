// Chooses quadrature rules by the polynomial degree of a mass matrix's integrand.

#include "cementite/fem/post/detail/mass_rule.hpp"

#include <cmath>

#include "cementite/fem/elements/basis.hpp"

namespace cementite::detail {
namespace {

// A rule that is exact for N_i N_j det J, where the shape functions N have the given degree.
std::vector<QuadraturePoint> rule_for(CellKind kind, int degree) {
  const ReferenceShape shape = reference_shape(kind.shape);
  const int geometry = kind.geometry == CellGeometry::linear ? 1 : 2;
  if (!shape.simplex) {
    const int per_direction = 2 * degree + shape.dim * geometry - 1;
    return collapsed_gauss_points(kind.shape, per_direction / 2 + 1);
  }
  const int total = std::max(1, 2 * degree + shape.dim * (geometry - 1));
  return total <= 8 ? quadrature_points(kind.shape, total, QuadratureFamily::witherden_vincent)
                    : collapsed_gauss_points(kind.shape, (total + shape.dim + 1) / 2);
}

double integral(const Monomial& m, const std::vector<QuadraturePoint>& rule) {
  double sum = 0;
  for (const auto& [x, weight] : rule) {
    sum += weight * std::pow(x[0], m.a) * std::pow(x[1], m.b) * std::pow(x[2], m.c);
  }
  return sum;
}

}  // namespace

CustomQuadrature mass_rule(const std::vector<CellKind>& kinds, Family family, int order,
                           int extra_degree) {
  CustomQuadrature rule;
  for (const CellKind kind : kinds) {
    if (kind.geometry == CellGeometry::linear && rule.contains(kind.shape)) continue;
    const bool exists =
        order <= Basis::max_order(kind.shape, family);  // else other cells have the field
    const int degree = exists ? Basis::of(kind.shape, family, order).degree() : 0;
    rule[kind.shape] = rule_for(kind, degree + extra_degree);
  }
  return rule;
}

bool integrates_functions(const std::vector<QuadraturePoint>& rule, Shape shape, Family family,
                          int order) {
  const Basis& basis = Basis::of(shape, family, order);
  const auto exact = rule_for(shape, basis.degree());
  return std::all_of(basis.monomials().begin(), basis.monomials().end(), [&](const Monomial& m) {
    return m.d > 0 || std::abs(integral(m, rule) - integral(m, exact)) < 1e-6;
  });
}

}  // namespace cementite::detail
