#pragma once

// Dual numbers, for forward automatic differentiation, and tensors of them.

#include <cstdint>

#include "cementite/core/detail/entries.hpp"
#include "cementite/core/detail/wrong_calls.hpp"

namespace cementite {
namespace detail {

/// To a dual D, numbers and the duals that are nested in it are constants. They are passed by
/// value: nvcc refuses a reference to a constant of the host, such as `Cell::dim`.
template <class S, class D>
concept ConstantTo = NumberOrDual<S> &&(dual_depth<S> < dual_depth<D>);

template <class A, class B>
concept EitherDual = NumberOrDual<A> && NumberOrDual<B> && !(Number<A> && Number<B>);

/// The float or double at the bottom of nested duals.
template <class T>
struct Plain {
  using Type = T;
};
template <class T, int N>
struct Plain<Dual<T, N>> : Plain<T> {};

template <class T>
using PlainOf = typename Plain<T>::Type;

/// A constant in the precision of T, so that a double coefficient suits a float routine.
template <class T, class S>
CEMENTITE_INLINE auto constant_for(S s) {
  return static_cast<std::conditional_t<Number<S>, PlainOf<T>, S>>(s);
}

/// 1 / x without the branch of a GPU's division, which would keep a dual's many terms apart.
template <class T>
CEMENTITE_INLINE T one_over(const T& x) {
  if constexpr (Number<T>) {
    return reciprocal<true>(x);
  } else {
    const auto inverse = one_over(x.value());
    T result = inverse;
    result.chain(-inverse * inverse, x);
    return result;
  }
}

}  // namespace detail

/// A value and its derivatives by N variables. For second derivatives, T is itself a dual.
///
/// Most derivatives of most terms are zero, but a compiler may not drop 0 * x. So a dual has a mask
/// of the variables that it depends on, and skips the others. Once a function is inlined the masks
/// are constants, and only the useful arithmetic is left.
template <class T, int N>
class Dual : detail::wrong_calls::DualBase<T, N> {
 public:
  CEMENTITE_INLINE Dual() : Dual(0) {}

  /// A constant.
  template <class S, std::enable_if_t<detail::ConstantTo<S, Dual>, int> = 0>
  CEMENTITE_INLINE Dual(S value) : value_(static_cast<T>(value)) {
    CEMENTITE_UNROLL
    for (int k = 0; k < N; ++k) derivatives_[k] = T(-0.0F);  // unlike +0, it drops out of a sum
  }

  /// A value whose derivative by variable k is `slope`.
  CEMENTITE_INLINE Dual(T value, int k, T slope) : Dual(value) {
    derivatives_[k] = slope;
    mask_ = bit(k);
  }

  [[nodiscard]] CEMENTITE_INLINE const T& value() const { return value_; }

  /// A cast to a number does not compile, since it would drop the derivatives. Use value_of.
  template <class S, std::enable_if_t<detail::Number<S>, int> = 0,
            auto Cast = detail::wrong_calls::Mistake::cast>
  CEMENTITE_INLINE explicit operator S() const {
    detail::wrong_calls::refuse<Cast>();
    return 0;
  }

  [[nodiscard]] CEMENTITE_INLINE T derivative(int k = 0) const {
    return depends_on(k) ? derivatives_[k] : T(0);
  }

  /// False only if variable k had no part in the value.
  [[nodiscard]] CEMENTITE_INLINE bool depends_on(int k) const { return (mask_ & bit(k)) != 0; }

  /// The chain rule: adds `slope` times the derivatives of x to those of this dual.
  template <class S>
  CEMENTITE_INLINE void chain(S slope, const Dual& x) {
    CEMENTITE_UNROLL
    for (int k = 0; k < N; ++k) {
      if (x.depends_on(k)) derivatives_[k] += slope * x.derivatives_[k];
    }
    mask_ |= x.mask_;
  }

  CEMENTITE_INLINE Dual& operator+=(const Dual& b) {
    value_ += b.value_;
    CEMENTITE_UNROLL
    for (int k = 0; k < N; ++k) derivatives_[k] += b.derivatives_[k];
    mask_ |= b.mask_;
    return *this;
  }

  CEMENTITE_INLINE Dual& operator-=(const Dual& b) {
    value_ -= b.value_;
    CEMENTITE_UNROLL
    for (int k = 0; k < N; ++k) {
      if (b.depends_on(k)) derivatives_[k] -= b.derivatives_[k];
    }
    mask_ |= b.mask_;
    return *this;
  }

  template <class S, std::enable_if_t<detail::ConstantTo<S, Dual>, int> = 0>
  CEMENTITE_INLINE Dual& operator+=(S s) {
    value_ += detail::constant_for<T>(s);
    return *this;
  }

  template <class S, std::enable_if_t<detail::ConstantTo<S, Dual>, int> = 0>
  CEMENTITE_INLINE Dual& operator-=(S s) {
    value_ -= detail::constant_for<T>(s);
    return *this;
  }

  template <class S>
  CEMENTITE_INLINE Dual& operator*=(S b) {
    return *this = *this * b;
  }

  template <class S>
  CEMENTITE_INLINE Dual& operator/=(S b) {
    return *this = *this / b;
  }

 private:
  // Beyond 64, variables share bits, which costs time but changes no result.
  CEMENTITE_INLINE static constexpr std::uint64_t bit(int k) { return std::uint64_t{1} << k % 64; }

  T value_;
  T derivatives_[N];
  std::uint64_t mask_ = 0;
};

/// The plain number or tensor, without any derivatives.
template <class X>
CEMENTITE_INLINE auto value_of(const X& x) {
  if constexpr (detail::Entries<X>::rank > 0) {
    detail::WithEntries<X, detail::PlainOf<detail::ScalarOf<X>>> result{};
    CEMENTITE_UNROLL
    for (int k = 0; k < detail::Entries<X>::size; ++k) {
      detail::stored(result, k) = value_of(detail::stored(x, k));
    }
    return result;
  } else if constexpr (detail::dual_depth<X> != 0) {
    return value_of(x.value());
  } else {
    return x;
  }
}

template <class T, int N>
CEMENTITE_INLINE Dual<T, N> operator-(const Dual<T, N>& a) {
  return -0.0F - a;
}

template <class A, class B>
requires detail::EitherDual<A, B> CEMENTITE_INLINE auto operator+(A a, B b) {
  std::common_type_t<A, B> result = a;
  result += b;
  return result;
}

template <class A, class B>
requires detail::EitherDual<A, B> CEMENTITE_INLINE auto operator-(A a, B b) {
  std::common_type_t<A, B> result = a;
  result -= b;
  return result;
}

template <class T, int N>
CEMENTITE_INLINE Dual<T, N> operator*(const Dual<T, N>& a, const Dual<T, N>& b) {
  Dual<T, N> result = a.value() * b.value();
  result.chain(b.value(), a);
  result.chain(a.value(), b);
  return result;
}

template <class T, int N, detail::ConstantTo<Dual<T, N>> S>
CEMENTITE_INLINE Dual<T, N> operator*(const Dual<T, N>& a, S s) {
  const auto factor = detail::constant_for<T>(s);
  Dual<T, N> result = a.value() * factor;
  result.chain(factor, a);
  return result;
}

template <class T, int N, detail::ConstantTo<Dual<T, N>> S>
CEMENTITE_INLINE Dual<T, N> operator*(S s, const Dual<T, N>& a) {
  return a * s;
}

template <class A, class B>
requires detail::EitherDual<A, B> CEMENTITE_INLINE auto operator/(A a, B b) {
  if constexpr (detail::ConstantTo<B, A>) {
    return a * (1 / detail::constant_for<A>(b));
  } else {
    return a * detail::one_over(b);
  }
}

// Comparisons look at the values alone.
#define CEMENTITE_COMPARE(op)                                                     \
  template <class A, class B>                                                     \
  requires detail::EitherDual<A, B> CEMENTITE_INLINE bool operator op(A a, B b) { \
    return value_of(a) op value_of(b);                                            \
  }
CEMENTITE_COMPARE(==)
CEMENTITE_COMPARE(!=)
CEMENTITE_COMPARE(<)
CEMENTITE_COMPARE(<=)
CEMENTITE_COMPARE(>)
CEMENTITE_COMPARE(>=)
#undef CEMENTITE_COMPARE

// Where entries of two types meet, the result holds the richer one.

template <int M, class V, class T, int N>
CEMENTITE_INLINE auto operator*(const Vec<M, V>& a, const Dual<T, N>& s) {
  Vec<M, decltype(a[0] * s)> result;
  CEMENTITE_UNROLL
  for (int i = 0; i < M; ++i) result[i] = a[i] * s;
  return result;
}

template <int M, class V, class T, int N>
CEMENTITE_INLINE auto operator*(const Dual<T, N>& s, const Vec<M, V>& a) {
  return a * s;
}

template <int M, class V, class T, int N>
CEMENTITE_INLINE auto operator/(const Vec<M, V>& a, const Dual<T, N>& s) {
  return a * (1 / s);
}

template <int M, class V, class T, int N>
CEMENTITE_INLINE Vec<M, V>& operator*=(Vec<M, V>& a, const Dual<T, N>& s) {
  return a = a * s;
}

namespace detail {

template <class V, class W>
concept UnlikeEntries = !std::is_same_v<ScalarOf<V>, ScalarOf<W>>;

}  // namespace detail

template <int M, class V, detail::UnlikeEntries<V> W>
CEMENTITE_INLINE auto operator+(const Vec<M, V>& a, const Vec<M, W>& b) {
  Vec<M, decltype(a[0] + b[0])> result;
  CEMENTITE_UNROLL
  for (int i = 0; i < M; ++i) result[i] = a[i] + b[i];
  return result;
}

template <int M, class V, detail::UnlikeEntries<V> W>
CEMENTITE_INLINE auto operator-(const Vec<M, V>& a, const Vec<M, W>& b) {
  Vec<M, decltype(a[0] - b[0])> result;
  CEMENTITE_UNROLL
  for (int i = 0; i < M; ++i) result[i] = a[i] - b[i];
  return result;
}

template <int M, class V, detail::UnlikeEntries<V> W>
CEMENTITE_INLINE Vec<M, V>& operator+=(Vec<M, V>& a, const Vec<M, W>& b) {
  CEMENTITE_UNROLL
  for (int i = 0; i < M; ++i) a[i] += b[i];
  return a;
}

template <int M, class V, detail::UnlikeEntries<V> W>
CEMENTITE_INLINE Vec<M, V>& operator-=(Vec<M, V>& a, const Vec<M, W>& b) {
  CEMENTITE_UNROLL
  for (int i = 0; i < M; ++i) a[i] -= b[i];
  return a;
}

}  // namespace cementite
