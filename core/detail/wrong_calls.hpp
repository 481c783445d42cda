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

enum class Mistake { qualified, missing, cast };

/// This depends on the mistake alone, so that the error appears once, and not for each type of
/// dual.
template <Mistake M>
CEMENTITE_INLINE void refuse() {
  static_assert(M != Mistake::qualified,
                "the functions of std:: take no dual numbers: after using namespace cementite, "
                "call sqrt, exp, max and the like without std::");
  static_assert(M != Mistake::missing,
                "dual numbers lack this function of <cmath>: give its value and slope to "
                "chain_rule, or call it on value_of(x) if no derivative is needed");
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
#define CEMENTITE_REFUSE(name, mistake)                                                            \
  namespace cementite::detail::wrong_calls {                                                       \
  CEMENTITE_INLINE double name(DualArgument<Mistake::mistake>, AnyArgument = 0, AnyArgument = 0) { \
    return 0;                                                                                      \
  }                                                                                                \
  CEMENTITE_INLINE double name(NumberArgument, DualArgument<Mistake::mistake>, AnyArgument = 0) {  \
    return 0;                                                                                      \
  }                                                                                                \
  }                                                                                                \
  namespace std {                                                                                  \
  using cementite::detail::wrong_calls::name;                                                      \
  }
CEMENTITE_REFUSE(abs, qualified)
CEMENTITE_REFUSE(atan, qualified)
CEMENTITE_REFUSE(cbrt, qualified)
CEMENTITE_REFUSE(cos, qualified)
CEMENTITE_REFUSE(exp, qualified)
CEMENTITE_REFUSE(log, qualified)
CEMENTITE_REFUSE(max, qualified)
CEMENTITE_REFUSE(min, qualified)
CEMENTITE_REFUSE(pow, qualified)
CEMENTITE_REFUSE(sin, qualified)
CEMENTITE_REFUSE(sqrt, qualified)
CEMENTITE_REFUSE(tanh, qualified)
CEMENTITE_REFUSE(acos, missing)
CEMENTITE_REFUSE(acosh, missing)
CEMENTITE_REFUSE(asin, missing)
CEMENTITE_REFUSE(asinh, missing)
CEMENTITE_REFUSE(atan2, missing)
CEMENTITE_REFUSE(atanh, missing)
CEMENTITE_REFUSE(ceil, missing)
CEMENTITE_REFUSE(copysign, missing)
CEMENTITE_REFUSE(cosh, missing)
CEMENTITE_REFUSE(erf, missing)
CEMENTITE_REFUSE(erfc, missing)
CEMENTITE_REFUSE(exp2, missing)
CEMENTITE_REFUSE(expm1, missing)
CEMENTITE_REFUSE(fabs, missing)
CEMENTITE_REFUSE(fdim, missing)
CEMENTITE_REFUSE(floor, missing)
CEMENTITE_REFUSE(fma, missing)
CEMENTITE_REFUSE(fmax, missing)
CEMENTITE_REFUSE(fmin, missing)
CEMENTITE_REFUSE(fmod, missing)
CEMENTITE_REFUSE(hypot, missing)
CEMENTITE_REFUSE(isfinite, missing)
CEMENTITE_REFUSE(isinf, missing)
CEMENTITE_REFUSE(isnan, missing)
CEMENTITE_REFUSE(lgamma, missing)
CEMENTITE_REFUSE(log10, missing)
CEMENTITE_REFUSE(log1p, missing)
CEMENTITE_REFUSE(log2, missing)
CEMENTITE_REFUSE(remainder, missing)
CEMENTITE_REFUSE(round, missing)
CEMENTITE_REFUSE(signbit, missing)
CEMENTITE_REFUSE(sinh, missing)
CEMENTITE_REFUSE(tan, missing)
CEMENTITE_REFUSE(tgamma, missing)
CEMENTITE_REFUSE(trunc, missing)
#undef CEMENTITE_REFUSE
// NOLINTEND(bugprone-std-namespace-modification,misc-unused-using-decls)
