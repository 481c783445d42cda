#include "deck/rules.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "cementite/fem/elements/basis.hpp"

namespace deck {
namespace {

using cementite::Basis;
using cementite::Shape;
using Places = std::vector<cementite::ReferencePoint>;
using Points = std::vector<cementite::QuadraturePoint>;

Points triangle_points(bool quadratic) {
  if (!quadratic) return {{{1.0 / 3, 1.0 / 3}, 0.5}};
  return {
      {{1.0 / 6, 1.0 / 6}, 1.0 / 6}, {{2.0 / 3, 1.0 / 6}, 1.0 / 6}, {{1.0 / 6, 2.0 / 3}, 1.0 / 6}};
}

Points tetrahedron_points(bool quadratic) {
  if (!quadratic) return {{{0.25, 0.25, 0.25}, 1.0 / 6}};
  const double a = (5 - std::sqrt(5.0)) / 20, b = 1 - 3 * a, weight = 1.0 / 24;
  return {{{a, a, a}, weight}, {{b, a, a}, weight}, {{a, b, a}, weight}, {{a, a, b}, weight}};
}

Points wedge_points(bool quadratic) {
  Points points;
  for (const auto& [z, height] : cementite::quadrature_points(Shape::line, quadratic ? 3 : 2)) {
    for (const auto& [x, area] : triangle_points(quadratic)) {
      points.push_back({{x[0], x[1], (1 + z[0]) / 2}, area * height / 2});
    }
  }
  return points;
}

using Values = std::vector<double>;

double inner(const Values& a, const Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// The coefficients of the functions [point][function] that best fit 1 at the point `one` and 0 at
/// the others. Conjugate gradients from 0 give the fit of least norm if there are too few points.
Values fit(const std::vector<Values>& functions, const Values& weights, std::size_t one) {
  const std::size_t size = functions[0].size();
  Values x(size), residual = functions[one];
  for (double& entry : residual) entry *= weights[one];
  Values direction = residual;
  const double first = inner(residual, residual);
  for (double square = first; square > 1e-26 * first;) {
    Values product(size);
    for (std::size_t q = 0; q < functions.size(); ++q) {
      const double value = weights[q] * inner(functions[q], direction);
      for (std::size_t k = 0; k < size; ++k) product[k] += value * functions[q][k];
    }
    const double length = square / inner(direction, product);
    for (std::size_t k = 0; k < size; ++k) {
      x[k] += length * direction[k];
      residual[k] -= length * product[k];
    }
    const double before = std::exchange(square, inner(residual, residual));
    for (std::size_t k = 0; k < size; ++k)
      direction[k] = residual[k] + square / before * direction[k];
  }
  return x;
}

/// [target][point]: takes values at the points to those of their least-squares fit at the targets.
Values fitted(const Basis& basis, const Places& points, const Values& weights,
              const Places& targets) {
  std::vector<Values> at_points, at_targets;
  for (const auto& x : points) at_points.push_back(basis.evaluate(x).values);
  for (const auto& x : targets) at_targets.push_back(basis.evaluate(x).values);
  Values matrix(targets.size() * points.size());
  for (std::size_t q = 0; q < points.size(); ++q) {
    const Values coefficients = fit(at_points, weights, q);
    for (std::size_t k = 0; k < targets.size(); ++k)
      matrix[k * points.size() + q] = inner(coefficients, at_targets[k]);
  }
  return matrix;
}

}  // namespace

Rule::Rule(cementite::CellKind cell_kind, Formulation form) : kind(cell_kind), formulation(form) {
  const bool quadratic = kind.geometry != cementite::CellGeometry::linear;
  const bool brick = kind.shape == Shape::hexahedron;
  const int order = brick && quadratic && form == Formulation::plain ? 3 : 2;
  const Points points = brick                        ? quadrature_points(kind.shape, order)
                        : kind.shape == Shape::wedge ? wedge_points(quadratic)
                                                     : tetrahedron_points(quadratic);
  const bool single = form == Formulation::mean_strain;
  in_cells = {{kind.shape, points}};
  on_facets = {
      {Shape::triangle, triangle_points(quadratic)},
      {Shape::quadrilateral,
       quadrature_points(Shape::quadrilateral, single || !(brick || quadratic) ? 1 : order)}};
  const std::size_t n = points.size();
  n_points = single ? 1 : static_cast<int>(n);

  Places places, nodes;
  Values weights;
  for (const auto& [x, weight] : points) {
    places.push_back({x[0], x[1], x[2]});
    weights.push_back(weight);
  }
  const Basis &own = Basis::of(kind),
              &linear = Basis::of(kind.shape, cementite::Family::lagrange, 1);
  for (const auto& node : own.nodes()) nodes.push_back(node.point);
  extrapolation = single ? Values(nodes.size(), 1)
                         : fitted(n >= nodes.size() ? own : linear, places, Values(n, 1), nodes);
  smoothing = brick && quadratic ? fitted(linear, places, weights, places)
                                 : Values(n * n, brick ? 0.125 : 0);
  for (std::size_t q = 0; q < n && !brick; ++q) smoothing[q * n + q] = 1;
}

}  // namespace deck
