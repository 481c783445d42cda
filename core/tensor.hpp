#pragma once

// Small tensors of rank 1 and 2 for element routines, usable on the host and in kernels.

#include <type_traits>

#include "cementite/core/kokkos.hpp"
#include "cementite/core/views/index_check.hpp"

namespace cementite {

template <class T, int N = 1>
class Dual;  // in dual.hpp

template <int N, class T = double>
struct SymmetricTensor;  // in symmetric_tensor.hpp

namespace detail {

/// How many duals are nested in a T.
template <class T>
inline constexpr int dual_depth = 0;
template <class T, int N>
inline constexpr int dual_depth<Dual<T, N>> = dual_depth<T> + 1;

template <class T>
concept Number = std::is_arithmetic_v<T>;

template <class T>
concept NumberOrDual = Number<T> ||(dual_depth<T> != 0);

/// The entries of a tensor of T that is scaled by an S. A plain factor never changes their type.
template <class T, class S>
using Scaled = std::conditional_t<Number<S>, T, std::common_type_t<T, S>>;

}  // namespace detail

/// A vector of N components: `Vec<3>{1, 2, 3}`.
template <int N, class T = double>
struct Vec {
  T components[N];

  CEMENTITE_INLINE constexpr T& operator[](int i) {
    CEMENTITE_CHECK_INDEX("a Vec or Tensor", i, N);
    return components[i];
  }
  CEMENTITE_INLINE constexpr const T& operator[](int i) const {
    CEMENTITE_CHECK_INDEX("a Vec or Tensor", i, N);
    return components[i];
  }

  CEMENTITE_INLINE constexpr Vec& operator+=(const Vec& b) {
    CEMENTITE_UNROLL
    for (int i = 0; i < N; ++i) components[i] += b[i];
    return *this;
  }
  CEMENTITE_INLINE constexpr Vec& operator-=(const Vec& b) {
    CEMENTITE_UNROLL
    for (int i = 0; i < N; ++i) components[i] -= b[i];
    return *this;
  }
  /// Scales by a number of any type, so that a double coefficient suits a float routine.
  template <detail::Number S>
  CEMENTITE_INLINE constexpr Vec& operator*=(S s) {
    CEMENTITE_UNROLL
    for (int i = 0; i < N; ++i)
      components[i] *= static_cast<std::conditional_t<detail::Number<T>, T, S>>(s);
    return *this;
  }
};

/// A matrix of Rows by Columns, stored and indexed by rows: `A[i][j]`.
template <int Rows, int Columns = Rows, class T = double>
using Tensor = Vec<Rows, Vec<Columns, T>>;

template <int N, class T>
CEMENTITE_INLINE constexpr Vec<N, T> operator+(Vec<N, T> a, const Vec<N, T>& b) {
  return a += b;
}

template <int N, class T>
CEMENTITE_INLINE constexpr Vec<N, T> operator-(Vec<N, T> a, const Vec<N, T>& b) {
  return a -= b;
}

template <int N, class T>
CEMENTITE_INLINE constexpr Vec<N, T> operator-(Vec<N, T> a) {
  return a *= -1;
}

template <int N, class T, detail::Number S>
CEMENTITE_INLINE constexpr Vec<N, T> operator*(Vec<N, T> a, S s) {
  return a *= s;
}

template <int N, class T, detail::Number S>
CEMENTITE_INLINE constexpr Vec<N, T> operator*(S s, Vec<N, T> a) {
  return a *= s;
}

template <int N, class T, detail::Number S>
CEMENTITE_INLINE constexpr Vec<N, T> operator/(Vec<N, T> a, S s) {
  return a *= std::conditional_t<std::is_integral_v<S>, double, S>(1) / s;
}

/// The scalar product.
template <int N, detail::NumberOrDual T, detail::NumberOrDual U>
CEMENTITE_INLINE constexpr std::common_type_t<T, U> dot(const Vec<N, T>& a, const Vec<N, U>& b) {
  auto sum = a[0] * b[0];
  CEMENTITE_UNROLL
  for (int i = 1; i < N; ++i) sum += a[i] * b[i];
  return sum;
}

/// A v.
template <int M, int N, detail::NumberOrDual T, detail::NumberOrDual U>
CEMENTITE_INLINE constexpr auto dot(const Tensor<M, N, T>& a, const Vec<N, U>& v) {
  Vec<M, detail::Scaled<U, T>> result{};
  CEMENTITE_UNROLL
  for (int i = 0; i < M; ++i) result[i] = static_cast<detail::Scaled<U, T>>(dot(a[i], v));
  return result;
}

/// v A.
template <int M, int N, detail::NumberOrDual T, detail::NumberOrDual U = T>
CEMENTITE_INLINE constexpr auto dot(const Vec<M, T>& v, const Tensor<M, N, U>& a) {
  Vec<N, detail::Scaled<U, T>> result = v[0] * a[0];
  CEMENTITE_UNROLL
  for (int i = 1; i < M; ++i) result += v[i] * a[i];
  return result;
}

/// A B.
template <int L, int M, int N, detail::NumberOrDual T, detail::NumberOrDual U = T>
CEMENTITE_INLINE constexpr auto dot(const Tensor<L, M, T>& a, const Tensor<M, N, U>& b) {
  Tensor<L, N, detail::Scaled<U, T>> result{};
  CEMENTITE_UNROLL
  for (int i = 0; i < L; ++i) result[i] = dot(a[i], b);
  return result;
}

/// The double contraction A : B.
template <int M, int N, detail::NumberOrDual T, detail::NumberOrDual U = T>
CEMENTITE_INLINE constexpr auto ddot(const Tensor<M, N, T>& a, const Tensor<M, N, U>& b) {
  auto sum = dot(a[0], b[0]);
  CEMENTITE_UNROLL
  for (int i = 1; i < M; ++i) sum += dot(a[i], b[i]);
  return sum;
}

template <int N, detail::Number T>
CEMENTITE_INLINE T norm(const Vec<N, T>& a) {
  return detail::sqrt(dot(a, a));
}

template <class T, class U = T>
CEMENTITE_INLINE constexpr Vec<3, std::common_type_t<T, U>> cross(const Vec<3, T>& a,
                                                                  const Vec<3, U>& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

template <int M, int N, detail::NumberOrDual T, detail::NumberOrDual U = T>
CEMENTITE_INLINE constexpr auto outer(const Vec<M, T>& a, const Vec<N, U>& b) {
  Tensor<M, N, detail::Scaled<U, T>> result{};
  CEMENTITE_UNROLL
  for (int i = 0; i < M; ++i) result[i] = a[i] * b;
  return result;
}

template <int M, int N, class T>
CEMENTITE_INLINE constexpr Tensor<N, M, T> transpose(const Tensor<M, N, T>& a) {
  Tensor<N, M, T> result{};
  CEMENTITE_UNROLL
  for (int k = 0; k < M * N; ++k) result[k % N][k / N] = a[k / N][k % N];
  return result;
}

/// (A + A^T) / 2.
template <int N, class T>
CEMENTITE_INLINE constexpr Tensor<N, N, T> symmetric(const Tensor<N, N, T>& a) {
  return (a + transpose(a)) * T(0.5);
}

template <int N, class T>
CEMENTITE_INLINE constexpr T trace(const Tensor<N, N, T>& a) {
  T sum = a[0][0];
  CEMENTITE_UNROLL
  for (int i = 1; i < N; ++i) sum += a[i][i];
  return sum;
}

template <int N, class T = double>
CEMENTITE_INLINE constexpr Tensor<N, N, T> identity() {
  Tensor<N, N, T> result{};
  CEMENTITE_UNROLL
  for (int i = 0; i < N; ++i) result[i][i] = 1;
  return result;
}

/// det(A) times the inverse of A, which needs no division.
template <int N, class T>
CEMENTITE_INLINE constexpr Tensor<N, N, T> adjugate(const Tensor<N, N, T>& a) {
  static_assert(N <= 3, "adjugate, det and inverse are for tensors of up to 3 by 3");
  if constexpr (N == 1) {
    return identity<1, T>();
  } else if constexpr (N == 2) {
    return {Vec<2, T>{a[1][1], -a[0][1]}, Vec<2, T>{-a[1][0], a[0][0]}};
  } else {
    return transpose(Tensor<3, 3, T>{cross(a[1], a[2]), cross(a[2], a[0]), cross(a[0], a[1])});
  }
}

template <int N, class T>
CEMENTITE_INLINE constexpr T det(const Tensor<N, N, T>& a) {
  return dot(a[0], transpose(adjugate(a))[0]);
}

template <int N, class T>
CEMENTITE_INLINE constexpr Tensor<N, N, T> inverse(const Tensor<N, N, T>& a) {
  return adjugate(a) / det(a);
}

/// The same vector in another precision.
template <class To, int N, detail::NumberOrDual From>
CEMENTITE_INLINE constexpr Vec<N, To> precision_cast(const Vec<N, From>& a) {
  Vec<N, To> result{};
  CEMENTITE_UNROLL
  for (int i = 0; i < N; ++i) result[i] = static_cast<To>(a[i]);
  return result;
}

}  // namespace cementite
