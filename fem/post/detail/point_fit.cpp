// Fits polynomials by orthonormalising the monomials over the points, with Gram-Schmidt.

#include "cementite/fem/post/detail/point_fit.hpp"

#include <algorithm>
#include <cmath>

namespace cementite::detail {
namespace {

using LongRow = std::vector<long double>;  // monomials are a poorly conditioned basis

// Those of a total degree, and those of the shape's Lagrange element of an order that is no higher.
std::vector<Monomial> monomials_up_to(Shape shape, int degree, int order) {
  const int dim = reference_shape(shape).dim;
  const bool box = shape == Shape::quadrilateral || shape == Shape::hexahedron;
  std::vector<Monomial> list;
  for (int c = 0; c <= (dim > 2 ? degree : 0); ++c) {
    for (int b = 0; b <= (dim > 1 ? degree : 0); ++b) {
      for (int a = 0; a <= degree; ++a) {
        const bool product = box ? std::max({a, b, c}) <= order
                                 : shape == Shape::wedge && std::max(a + b, c) <= order;
        if (product || a + b + c <= degree) list.push_back({a, b, c});
      }
    }
  }
  return list;
}

double monomial_value(const Monomial& m, const double* x) {
  return std::pow(x[0], m.a) * std::pow(x[1], m.b) * std::pow(x[2], m.c);
}

// Leaves out each monomial that depends on those before it at these points.
PointFit least_squares(const std::vector<Monomial>& monomials,
                       const std::vector<QuadraturePoint>& points) {
  const std::size_t n = points.size(), size = monomials.size();
  const bool positive = std::ranges::all_of(points, [](const auto& q) { return q.weight > 0; });
  const auto weight = [&](std::size_t q) { return positive ? points[q].weight : 1; };
  const auto product = [&](const LongRow& f, const LongRow& g) {
    long double sum = 0;
    for (std::size_t q = 0; q < n; ++q) sum += weight(q) * f[q] * g[q];
    return sum;
  };
  // A polynomial is its values at the points, followed by its coefficients.
  std::vector<LongRow> orthonormal;
  PointFit fit;
  for (const Monomial& monomial : monomials) {
    const std::size_t m = orthonormal.size();
    LongRow f(n + size);
    for (std::size_t q = 0; q < n; ++q) f[q] = monomial_value(monomial, points[q].coordinates);
    f[n + m] = 1;
    const long double before = std::sqrt(product(f, f));
    for (const LongRow& g : orthonormal) {
      const long double part = product(f, g);
      for (std::size_t k = 0; k < f.size(); ++k) f[k] -= part * g[k];
    }
    const long double length = std::sqrt(product(f, f));
    if (length <= 1e-8 * before || before < 1e-14) continue;
    fit.monomials.push_back(monomial);
    fit.coefficients.resize((m + 1) * n);
    for (long double& x : f) x /= length;
    for (std::size_t k = 0; k < (m + 1) * n; ++k)
      fit.coefficients[k] += static_cast<double>(f[n + k / n] * weight(k % n) * f[k % n]);
    orthonormal.push_back(std::move(f));
  }
  return fit;
}

// The most by which the fit magnifies its values at a vertex, where it extrapolates farthest.
double magnification(Shape shape, const PointFit& fit) {
  const ReferenceShape reference = reference_shape(shape);
  double most = 0;
  for (int v = 0; v < reference.n_vertices; ++v) {
    const int* x = reference.vertices[v];
    double sum = 0;
    for (const double weight : fit.weights_at({1.0 * x[0], 1.0 * x[1], 1.0 * x[2]}))
      sum += std::abs(weight);
    most = std::max(most, sum);
  }
  return most;
}

}  // namespace

std::vector<double> PointFit::weights_at(const ReferencePoint& x) const {
  const std::size_t n = coefficients.size() / monomials.size();
  std::vector<double> weights(n);
  for (std::size_t m = 0; m < monomials.size(); ++m) {
    const double term = monomial_value(monomials[m], x.data());
    for (std::size_t q = 0; q < n; ++q) weights[q] += term * coefficients[m * n + q];
  }
  return weights;
}

PointFit fit_to_points(Shape shape, const std::vector<QuadraturePoint>& points) {
  constexpr double most_magnification = 100;  // 8 x 8 x 8 Gauss points have 92
  PointFit best;
  const auto accept = [&](int degree, int order) {
    const std::vector<Monomial> monomials = monomials_up_to(shape, degree, order);
    if (monomials.size() > points.size()) return false;
    if (monomials.size() == best.monomials.size()) return true;
    PointFit fit = least_squares(monomials, points);
    if (fit.monomials.size() < monomials.size() || magnification(shape, fit) > most_magnification)
      return false;
    best = std::move(fit);
    return true;
  };
  for (int degree = 0, order = 0; accept(degree, order); ++degree) {
    if (accept(degree, degree)) order = degree;
  }
  return best;
}

PointFit fit_of_degree(Shape shape, int degree, const std::vector<QuadraturePoint>& points) {
  return least_squares(monomials_up_to(shape, degree, degree), points);
}

}  // namespace cementite::detail
