#pragma once

// The L2, H1, curl and divergence errors of a field against an exact solution. The exact solution
// is a function object that takes a position and runs on the device. The calls are collective, and
// throw an InputError if `u` does not belong to the dof handler.

#include <cmath>

#include "cementite/fem/linalg/operator.hpp"
#include "cementite/fem/post/detail/mass_rule.hpp"
#include "cementite/fem/post/integrate.hpp"
#include "cementite/fem/post/value_kind.hpp"

namespace cementite {
namespace detail {

template <class Found, class Exact>
CEMENTITE_INLINE double squared_distance(const Found& found, const Exact& exact) {
  static_assert(Components<Found>::count == Components<Exact>::count,
                "the exact function must give as many components as the field or its gradient has");
  double sum = 0;
  CEMENTITE_UNROLL
  for (int k = 0; k < Components<Found>::count; ++k) {
    const double difference = Components<Found>::get(found, k) - Components<Exact>::get(exact, k);
    sum += difference * difference;
  }
  return sum;
}

enum class Measured { value, gradient, curl, divergence };

template <Measured M, int F, class T, class Exact>
struct SquaredError {
  VectorView<const T> u;
  Exact exact;

  template <class Cell, class Point>
  CEMENTITE_INLINE double operator()(const Cell&, const Point& qp) const {
    if constexpr (M == Measured::gradient) {
      return squared_distance(qp.function_gradient(u, FieldIndex<F>{}), exact(qp.position()));
    } else if constexpr (M == Measured::curl) {
      return squared_distance(qp.function_curl(u, FieldIndex<F>{}), exact(qp.position()));
    } else if constexpr (M == Measured::divergence) {
      return squared_distance(qp.function_divergence(u, FieldIndex<F>{}), exact(qp.position()));
    } else {
      return squared_distance(qp.function_value(u, FieldIndex<F>{}), exact(qp.position()));
    }
  }
};

template <Measured M, int F, class Dofs, class T, class Exact, class Rule>
double error_norm(const Dofs& dofs, const Vector<T>& u, const Exact& exact, const Rule& rule) {
  const FieldInfo& info = dofs.fields()[F];
  if constexpr (std::is_same_v<Rule, DefaultQuadrature>) {
    // The field's own rule would underestimate the error, since its points are often
    // superconvergent.
    return error_norm<M, F>(dofs, u, exact,
                            mass_rule(dofs.grid().kinds(), info.family, info.order, 1));
  } else {
    require_same_map(dofs.map(), u.map(), "the dof handler and the solution");
    const SquaredError<M, F, T, Exact> integrand{u.view(), exact};
    const double square =
        info.cell_set ? integrate(dofs, dofs.grid().cell_set(*info.cell_set), integrand, rule)
                      : integrate(dofs, integrand, rule);
    return std::sqrt(max(square, 0.0));  // some rules have negative weights
  }
}

}  // namespace detail

/// Returns the L2 norm of u - exact(x), over the cells that have field F. The default rule is exact
/// for the square of a polynomial whose order is one more than the field's.
template <class Dofs, class T, int F, class Exact, detail::IsRule Rule = DefaultQuadrature>
double l2_error(const Dofs& dofs, const Vector<T>& u, detail::FieldIndex<F>, const Exact& exact,
                const Rule& rule = {}) {
  return detail::error_norm<detail::Measured::value, F>(dofs, u, exact, rule);
}

/// Returns the H1 seminorm of the error, which is the L2 norm of grad u - exact_gradient(x). The
/// gradient is taken within each cell, so jumps between cells do not count.
template <class Dofs, class T, int F, class Exact, detail::IsRule Rule = DefaultQuadrature>
double h1_error(const Dofs& dofs, const Vector<T>& u, detail::FieldIndex<F>,
                const Exact& exact_gradient, const Rule& rule = {}) {
  return detail::error_norm<detail::Measured::gradient, F>(dofs, u, exact_gradient, rule);
}

/// Return the L2 norms of the errors of the curl, and of the divergence.
template <class Dofs, class T, int F, class Exact, detail::IsRule Rule = DefaultQuadrature>
double curl_error(const Dofs& dofs, const Vector<T>& u, detail::FieldIndex<F>,
                  const Exact& exact_curl, const Rule& rule = {}) {
  return detail::error_norm<detail::Measured::curl, F>(dofs, u, exact_curl, rule);
}

template <class Dofs, class T, int F, class Exact, detail::IsRule Rule = DefaultQuadrature>
double divergence_error(const Dofs& dofs, const Vector<T>& u, detail::FieldIndex<F>,
                        const Exact& exact_divergence, const Rule& rule = {}) {
  return detail::error_norm<detail::Measured::divergence, F>(dofs, u, exact_divergence, rule);
}

/// The same norms for the first field.
template <class Dofs, class T, class Exact, detail::IsRule Rule = DefaultQuadrature>
double l2_error(const Dofs& dofs, const Vector<T>& u, const Exact& exact, const Rule& rule = {}) {
  return detail::error_norm<detail::Measured::value, 0>(dofs, u, exact, rule);
}

template <class Dofs, class T, class Exact, detail::IsRule Rule = DefaultQuadrature>
double h1_error(const Dofs& dofs, const Vector<T>& u, const Exact& exact_gradient,
                const Rule& rule = {}) {
  return detail::error_norm<detail::Measured::gradient, 0>(dofs, u, exact_gradient, rule);
}

template <class Dofs, class T, class Exact, detail::IsRule Rule = DefaultQuadrature>
double curl_error(const Dofs& dofs, const Vector<T>& u, const Exact& exact_curl,
                  const Rule& rule = {}) {
  return detail::error_norm<detail::Measured::curl, 0>(dofs, u, exact_curl, rule);
}

template <class Dofs, class T, class Exact, detail::IsRule Rule = DefaultQuadrature>
double divergence_error(const Dofs& dofs, const Vector<T>& u, const Exact& exact_divergence,
                        const Rule& rule = {}) {
  return detail::error_norm<detail::Measured::divergence, 0>(dofs, u, exact_divergence, rule);
}

}  // namespace cementite
