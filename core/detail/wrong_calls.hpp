#pragma once

// Overloads that catch a dual in a call of the standard library. Each kind of mistake gives one
// compile error that says what to write instead, and the call returns a double so that no further
// errors follow.
//
// An implicit conversion of a dual to a number would catch more, but would make valid code such as
// `x > 0 ? x : 0.0` ambiguous. Here it is the parameters that convert, so these overloads lose to
// every real one, including a user's own.

#include <algorithm>
#include <cmath>

#include "cementite/core/tensor.hpp"

namespace cementite::detail::wrong_calls {

/// The base of Dual, through which an unqualified call finds this namespace. Its arguments keep the
/// bases of nested duals distinct, so that they take no space.
template <class T, int N>
struct DualBase {};

enum class Mistake { qualified, cast };

/// This depends on the mistake alone, so that the error appears once, and not for each type of
/// dual.
template <Mistake M>
CEMENTITE_INLINE void refuse() {
  static_assert(M != Mistake::qualified,
                "the functions of std:: take no dual numbers: after using namespace cementite, "
                "call sqrt, exp, max and the like without std::");
  static_assert(M != Mistake::cast,
                "a cast would drop the derivatives of a dual number: keep it in an auto "
                "variable, or take value_of(x) if no derivative is needed");
}

template <Mistake M>
struct DualArgument {
  template <class T, int N, Mistake Deferred = M>
  CEMENTITE_INLINE DualArgument(const Dual<T, N>&) {
    refuse<Deferred>();
  }
};

struct NumberArgument {
  template <Number S>
  CEMENTITE_INLINE NumberArgument(S) {}
};

struct AnyArgument {
  template <NumberOrDual S>
  CEMENTITE_INLINE AnyArgument(const S&) {}
};

}  // namespace cementite::detail::wrong_calls

// A qualified call looks only in std, so the overloads are declared there too. Only a dual selects
// them, and the program then fails to compile.
// NOLINTBEGIN(bugprone-std-namespace-modification,misc-unused-using-decls)
#define CEMENTITE_REFUSE(name)                                                    \
  namespace cementite::detail::wrong_calls {                                      \
  CEMENTITE_INLINE double name(DualArgument<Mistake::qualified>, AnyArgument = 0, \
                               AnyArgument = 0) {                                 \
    return 0;                                                                     \
  }                                                                               \
  CEMENTITE_INLINE double name(NumberArgument, DualArgument<Mistake::qualified>,  \
                               AnyArgument = 0) {                                 \
    return 0;                                                                     \
  }                                                                               \
  }                                                                               \
  namespace std {                                                                 \
  using cementite::detail::wrong_calls::name;                                     \
  }
CEMENTITE_REFUSE(abs)
CEMENTITE_REFUSE(acos)
CEMENTITE_REFUSE(acosh)
CEMENTITE_REFUSE(asin)
CEMENTITE_REFUSE(asinh)
CEMENTITE_REFUSE(atan)
CEMENTITE_REFUSE(atan2)
CEMENTITE_REFUSE(atanh)
CEMENTITE_REFUSE(cbrt)
CEMENTITE_REFUSE(ceil)
CEMENTITE_REFUSE(copysign)
CEMENTITE_REFUSE(cos)
CEMENTITE_REFUSE(cosh)
CEMENTITE_REFUSE(erf)
CEMENTITE_REFUSE(erfc)
CEMENTITE_REFUSE(exp)
CEMENTITE_REFUSE(exp2)
CEMENTITE_REFUSE(expm1)
CEMENTITE_REFUSE(fabs)
CEMENTITE_REFUSE(fdim)
CEMENTITE_REFUSE(floor)
CEMENTITE_REFUSE(fma)
CEMENTITE_REFUSE(fmax)
CEMENTITE_REFUSE(fmin)
CEMENTITE_REFUSE(fmod)
CEMENTITE_REFUSE(hypot)
CEMENTITE_REFUSE(isfinite)
CEMENTITE_REFUSE(isinf)
CEMENTITE_REFUSE(isnan)
CEMENTITE_REFUSE(ldexp)
CEMENTITE_REFUSE(lgamma)
CEMENTITE_REFUSE(log)
CEMENTITE_REFUSE(log10)
CEMENTITE_REFUSE(log1p)
CEMENTITE_REFUSE(log2)
CEMENTITE_REFUSE(max)
CEMENTITE_REFUSE(min)
CEMENTITE_REFUSE(nearbyint)
CEMENTITE_REFUSE(pow)
CEMENTITE_REFUSE(remainder)
CEMENTITE_REFUSE(rint)
CEMENTITE_REFUSE(round)
CEMENTITE_REFUSE(signbit)
CEMENTITE_REFUSE(sin)
CEMENTITE_REFUSE(sinh)
CEMENTITE_REFUSE(sqrt)
CEMENTITE_REFUSE(tan)
CEMENTITE_REFUSE(tanh)
CEMENTITE_REFUSE(tgamma)
CEMENTITE_REFUSE(trunc)
#undef CEMENTITE_REFUSE
// NOLINTEND(bugprone-std-namespace-modification,misc-unused-using-decls)
