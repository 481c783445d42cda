#pragma once

// The less common functions of <cmath>, for numbers and duals. The templates are as general as they
// can be, so that a user's own overload for Dual<T, N> is preferred to them.

#include "cementite/core/math.hpp"

namespace cementite {

using std::acos;
using std::acosh;
using std::asin;
using std::asinh;
using std::atan2;
using std::atanh;
using std::ceil;
using std::copysign;
using std::cosh;
using std::erf;
using std::erfc;
using std::exp2;
using std::expm1;
using std::fabs;
using std::fdim;
using std::floor;
using std::fma;
using std::fmax;
using std::fmin;
using std::fmod;
using std::hypot;
using std::isfinite;
using std::isinf;
using std::isnan;
using std::ldexp;
using std::lgamma;
using std::log10;
using std::log1p;
using std::log2;
using std::nearbyint;
using std::remainder;
using std::rint;
using std::round;
using std::signbit;
using std::sinh;
using std::tan;
using std::tgamma;
using std::trunc;

namespace detail {

template <class D>
concept IsDual = (dual_depth<D> != 0);

/// The logarithmic derivative of the gamma function, by its recurrence and its asymptotic series.
template <class T>
CEMENTITE_INLINE T digamma(T x) {
  T sum = 0;
  if (x < 0) {
    const auto pi = constant_for<T>(3.141592653589793);
    sum -= pi * cos(pi * x) / sin(pi * x);
    x = 1 - x;
  }
  while (x < 20) {
    sum -= 1 / x;
    x += 1;
  }
  const T y = 1 / (x * x);
  const T series = y * (1 - y / 10 * (1 - y * 10 / 21 * (1 - y * 21 / 20 * (1 - y * 20 / 11))));
  return sum + log(x) - 1 / (2 * x) - series / 12;
}

}  // namespace detail

// Defines a function of one dual from its slope, which may use the argument x and the result y.
#define CEMENTITE_DIFFERENTIATE(name, slope)   \
  template <detail::IsDual D>                  \
  CEMENTITE_INLINE D name(const D& argument) { \
    const auto& x = argument.value();          \
    const auto y = name(x);                    \
    return chain_rule(argument, y, slope);     \
  }
#define CEMENTITE_CONSTANT(number) detail::constant_for<D>(number)
CEMENTITE_DIFFERENTIATE(tan, 1 + y * y)
CEMENTITE_DIFFERENTIATE(asin, 1 / sqrt((1 - x) * (1 + x)))
CEMENTITE_DIFFERENTIATE(acos, -1 / sqrt((1 - x) * (1 + x)))
CEMENTITE_DIFFERENTIATE(sinh, cosh(x))
CEMENTITE_DIFFERENTIATE(cosh, sinh(x))
CEMENTITE_DIFFERENTIATE(asinh, 1 / sqrt(x * x + 1))
CEMENTITE_DIFFERENTIATE(acosh, 1 / sqrt((x - 1) * (x + 1)))
CEMENTITE_DIFFERENTIATE(atanh, 1 / ((1 - x) * (1 + x)))
CEMENTITE_DIFFERENTIATE(exp2, CEMENTITE_CONSTANT(0.6931471805599453) * y)
CEMENTITE_DIFFERENTIATE(expm1, exp(x))
CEMENTITE_DIFFERENTIATE(log2, CEMENTITE_CONSTANT(1.4426950408889634) / x)
CEMENTITE_DIFFERENTIATE(log10, CEMENTITE_CONSTANT(0.4342944819032518) / x)
CEMENTITE_DIFFERENTIATE(log1p, 1 / (1 + x))
CEMENTITE_DIFFERENTIATE(erf, CEMENTITE_CONSTANT(1.1283791670955126) * exp(-x * x))
CEMENTITE_DIFFERENTIATE(erfc, CEMENTITE_CONSTANT(-1.1283791670955126) * exp(-x * x))
CEMENTITE_DIFFERENTIATE(lgamma, detail::digamma(x))
CEMENTITE_DIFFERENTIATE(tgamma, detail::digamma(x) * y)
#undef CEMENTITE_CONSTANT
#undef CEMENTITE_DIFFERENTIATE

// These are constant between their jumps, so they return a plain number or a bool.
#define CEMENTITE_OF_VALUE(name)           \
  template <detail::IsDual D>              \
  CEMENTITE_INLINE auto name(const D& x) { \
    return name(value_of(x));              \
  }
CEMENTITE_OF_VALUE(ceil)
CEMENTITE_OF_VALUE(floor)
CEMENTITE_OF_VALUE(nearbyint)
CEMENTITE_OF_VALUE(rint)
CEMENTITE_OF_VALUE(round)
CEMENTITE_OF_VALUE(trunc)
CEMENTITE_OF_VALUE(isfinite)
CEMENTITE_OF_VALUE(isinf)
CEMENTITE_OF_VALUE(isnan)
CEMENTITE_OF_VALUE(signbit)
#undef CEMENTITE_OF_VALUE

template <detail::IsDual D>
CEMENTITE_INLINE D fabs(const D& x) {
  return abs(x);
}

template <detail::IsDual D>
CEMENTITE_INLINE D ldexp(const D& x, int exponent) {
  return x * ldexp(detail::PlainOf<D>(1), exponent);
}

template <class A, class B>
requires detail::EitherDual<A, B> CEMENTITE_INLINE auto hypot(A a, B b) {
  using D = std::common_type_t<A, B>;
  const D x = a, y = b;
  const auto length = hypot(x.value(), y.value());
  D result = chain_rule(x, length, x.value() / length);
  result.chain(y.value() / length, y);
  return result;
}

template <class A, class B, class C>
requires detail::EitherDual<std::common_type_t<A, B>, C> CEMENTITE_INLINE auto hypot(A a, B b,
                                                                                     C c) {
  // The derivative of hypot(0, 0) is not defined, so two zeros are kept apart.
  using D = std::common_type_t<A, B, C>;
  return a == 0 && b == 0 ? hypot(D(a), hypot(D(b), D(c))) : hypot(hypot(D(a), D(b)), D(c));
}

template <class A, class B>
requires detail::EitherDual<A, B> CEMENTITE_INLINE auto atan2(A a, B b) {
  using D = std::common_type_t<A, B>;
  const D y = a, x = b;
  const auto length = hypot(x.value(), y.value());
  D result = chain_rule(y, atan2(y.value(), x.value()), x.value() / length / length);
  result.chain(-y.value() / length / length, x);
  return result;
}

template <class A, class B>
requires detail::EitherDual<A, B> CEMENTITE_INLINE auto copysign(A size, B sign) {
  return signbit(size) == signbit(sign) ? size : -size;
}

template <class A, class B>
requires detail::EitherDual<A, B> CEMENTITE_INLINE std::common_type_t<A, B> fmax(A a, B b) {
  return a == a ? max(a, b) : b;  // NOLINT(misc-redundant-expression): NaN loses
}

template <class A, class B>
requires detail::EitherDual<A, B> CEMENTITE_INLINE std::common_type_t<A, B> fmin(A a, B b) {
  return a == a ? min(a, b) : b;  // NOLINT(misc-redundant-expression): NaN loses
}

template <class A, class B>
requires detail::EitherDual<A, B> CEMENTITE_INLINE auto fdim(A a, B b) { return max(a - b, 0); }

template <class A, class B, class C>
requires detail::EitherDual<std::common_type_t<A, B>, C> CEMENTITE_INLINE auto fma(A a, B b, C c) {
  return a * b + c;
}

#define CEMENTITE_REMAINDER(name)                                          \
  template <class A, class B>                                              \
  requires detail::EitherDual<A, B> CEMENTITE_INLINE auto name(A a, B b) { \
    using D = std::common_type_t<A, B>;                                    \
    const D x = a, y = b;                                                  \
    D result = chain_rule(x, name(x.value(), y.value()), 1);               \
    result.chain(round(value_of((result - x) / y)), y);                    \
    return result;                                                         \
  }
CEMENTITE_REMAINDER(fmod)
CEMENTITE_REMAINDER(remainder)
#undef CEMENTITE_REMAINDER

}  // namespace cementite
