#pragma once

// Elementary functions of numbers and duals, on the host and in kernels.

#include <cmath>

#include "cementite/core/dual.hpp"

namespace cementite {

// For numbers these are the standard's own functions, so no call is ambiguous between the two.
using std::abs;
using std::atan;
using std::cbrt;
using std::cos;
using std::exp;
using std::log;
using std::pow;
using std::sin;
using std::sqrt;
using std::tanh;

/// f(x), given f and f' at the value of x. This is how to teach duals a function of your own.
template <class T, int N>
CEMENTITE_INLINE Dual<T, N> chain_rule(const Dual<T, N>& x, std::type_identity_t<T> value,
                                       std::type_identity_t<T> slope) {
  Dual<T, N> result = value;
  result.chain(slope, x);
  return result;
}

template <class T, int N>
CEMENTITE_INLINE Dual<T, N> sqrt(const Dual<T, N>& x) {
  const T root = sqrt(x.value());
  return chain_rule(x, root, 1 / (2 * root));
}

template <class T, int N>
CEMENTITE_INLINE Dual<T, N> cbrt(const Dual<T, N>& x) {
  const T root = cbrt(x.value());
  return chain_rule(x, root, 1 / (3 * root * root));
}

template <class T, int N>
CEMENTITE_INLINE Dual<T, N> exp(const Dual<T, N>& x) {
  const T value = exp(x.value());
  return chain_rule(x, value, value);
}

template <class T, int N>
CEMENTITE_INLINE Dual<T, N> log(const Dual<T, N>& x) {
  return chain_rule(x, log(x.value()), detail::one_over(x.value()));
}

template <class T, int N>
CEMENTITE_INLINE Dual<T, N> sin(const Dual<T, N>& x) {
  return chain_rule(x, sin(x.value()), cos(x.value()));
}

template <class T, int N>
CEMENTITE_INLINE Dual<T, N> cos(const Dual<T, N>& x) {
  return chain_rule(x, cos(x.value()), -sin(x.value()));
}

template <class T, int N>
CEMENTITE_INLINE Dual<T, N> atan(const Dual<T, N>& x) {
  return chain_rule(x, atan(x.value()), 1 / (1 + x.value() * x.value()));
}

template <class T, int N>
CEMENTITE_INLINE Dual<T, N> tanh(const Dual<T, N>& x) {
  const T value = tanh(x.value());
  return chain_rule(x, value, 1 - value * value);
}

/// At 0 the slope is 1.
template <class T, int N>
CEMENTITE_INLINE Dual<T, N> abs(const Dual<T, N>& x) {
  return x * (x < 0 ? -1 : 1);
}

template <class T, int N, detail::Number S>
CEMENTITE_INLINE Dual<T, N> pow(const Dual<T, N>& x, S exponent) {
  const auto p = detail::constant_for<T>(exponent);
  // The slope of x^0 is 0 also at x = 0, where x^-1 is infinite.
  return chain_rule(x, pow(x.value(), p), p * pow(x.value(), p == 0 ? p : p - 1));
}

/// For a positive base.
template <detail::NumberOrDual S, class T, int N>
CEMENTITE_INLINE auto pow(S base, const Dual<T, N>& exponent) {
  return exp(exponent * log(detail::constant_for<T>(base)));
}

/// Of equal values, min and max give the first, with its derivatives.
template <detail::NumberOrDual A, detail::NumberOrDual B>
CEMENTITE_INLINE constexpr std::common_type_t<A, B> min(A a, B b) {
  return detail::min<std::common_type_t<A, B>>(a, b);
}

template <detail::NumberOrDual A, detail::NumberOrDual B>
CEMENTITE_INLINE constexpr std::common_type_t<A, B> max(A a, B b) {
  return detail::max<std::common_type_t<A, B>>(a, b);
}

}  // namespace cementite
