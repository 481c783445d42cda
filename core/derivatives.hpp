#pragma once

// Derivatives of a function of a number or a tensor, by forward automatic differentiation. The
// function is generic in its argument, which it is given in duals, and gives a number or a tensor.

#include "cementite/core/math.hpp"
#include "cementite/core/symmetric_tensor.hpp"

namespace cementite {

template <class Value, class Gradient>
struct ValueAndGradient {
  Value value;
  Gradient gradient;
};

namespace detail {

/// x in duals, each of its stored numbers being a variable. A shear of a symmetric tensor stands
/// for two entries, so each gets half of the derivative, and df = gradient : dx holds.
template <class X>
CEMENTITE_INLINE auto as_variables(const X& x) {
  using Shape = Entries<X>;
  using T = typename Shape::Scalar;
  static_assert(std::is_floating_point_v<PlainOf<T>>, "differentiate at 2.0, not at 2");
  WithEntries<X, Dual<T, Shape::size>> result;
  CEMENTITE_UNROLL
  for (int k = 0; k < Shape::size; ++k) {
    stored(result, k) = {stored(x, k), k, T(1.0F / Shape::multiplicity(k))};
  }
  return result;
}

/// Takes apart a y that was computed from as_variables(x).
template <class Y, class X>
CEMENTITE_INLINE auto split_derivatives(const Y& y, const X&) {
  using T = ScalarOf<X>;
  constexpr int n = Entries<X>::size;
  ValueAndGradient<WithEntries<Y, T>, WithEntries<Y, X>> result{};
  CEMENTITE_UNROLL
  for (int m = 0; m < Entries<Y>::size; ++m) {
    const Dual<T, n> entry = stored(y, m);
    stored(result.value, m) = entry.value();
    CEMENTITE_UNROLL
    for (int k = 0; k < n; ++k) stored(result.gradient, m * n + k) = entry.derivative(k);
  }
  return result;
}

}  // namespace detail

/// f(x) and its gradient, from one call of f. The gradient has the indices of f(x), then those of
/// x.
template <class Function, class X>
CEMENTITE_INLINE auto value_and_gradient(const Function& f, const X& x) {
  return detail::split_derivatives(f(detail::as_variables(x)), x);
}

template <class Function, class X>
CEMENTITE_INLINE auto gradient(const Function& f, const X& x) {
  return value_and_gradient(f, x).gradient;
}

template <class Function, class X>
CEMENTITE_INLINE auto hessian(const Function& f, const X& x) {
  const auto variables = detail::as_variables(x);
  return detail::split_derivatives(gradient(f, variables), x).gradient;
}

/// The derivative of f(x + t direction) by t, at t = 0. It has the shape of f(x).
template <class Function, class X>
CEMENTITE_INLINE auto directional_derivative(const Function& f, const X& x,
                                             const std::type_identity_t<X>& direction) {
  const detail::ScalarOf<X> t = 0;
  detail::WithEntries<X, Dual<detail::ScalarOf<X>>> moving;
  CEMENTITE_UNROLL
  for (int k = 0; k < detail::Entries<X>::size; ++k) {
    detail::stored(moving, k) = {detail::stored(x, k), 0, detail::stored(direction, k)};
  }
  return detail::split_derivatives(f(moving), t).gradient;
}

}  // namespace cementite
