#pragma once

// Symmetric tensors and their algebra. Entries (i, j) and (j, i) share one stored component.

#include "cementite/core/detail/entries.hpp"

namespace cementite {

/// A symmetric N by N tensor, indexed as `S(i, j)`. The components are stored in Voigt order: 00,
/// 11, 22, 12, 02, 01 in 3D, and 00, 11, 01 in 2D.
template <int N, class T>
struct SymmetricTensor {
  static_assert(N <= 3, "a SymmetricTensor has up to 3 by 3 entries");
  static constexpr int size = N * (N + 1) / 2;

  Vec<size, T> components;

  CEMENTITE_INLINE constexpr T& operator()(int i, int j) {
    CEMENTITE_CHECK_INDEX("a SymmetricTensor", i, N);
    CEMENTITE_CHECK_INDEX("a SymmetricTensor", j, N);
    return components[i == j ? i : size - i - j];
  }
  CEMENTITE_INLINE constexpr const T& operator()(int i, int j) const {
    CEMENTITE_CHECK_INDEX("a SymmetricTensor", i, N);
    CEMENTITE_CHECK_INDEX("a SymmetricTensor", j, N);
    return components[i == j ? i : size - i - j];
  }

  template <class U>
  CEMENTITE_INLINE constexpr SymmetricTensor& operator+=(const SymmetricTensor<N, U>& b) {
    components += b.components;
    return *this;
  }
  template <class U>
  CEMENTITE_INLINE constexpr SymmetricTensor& operator-=(const SymmetricTensor<N, U>& b) {
    components -= b.components;
    return *this;
  }
  template <detail::NumberOrDual S>
  CEMENTITE_INLINE constexpr SymmetricTensor& operator*=(S s) {
    components *= s;
    return *this;
  }
};

namespace detail {

/// Wraps components in Voigt order, and deduces the scalar type from them.
template <int N, int Size, class T>
CEMENTITE_INLINE constexpr SymmetricTensor<N, T> from_components(const Vec<Size, T>& components) {
  return {components};
}

/// Symmetrises over the first two indices. T may itself be a tensor.
template <int N, class T>
CEMENTITE_INLINE constexpr SymmetricTensor<N, T> symmetrized(const Tensor<N, N, T>& a) {
  SymmetricTensor<N, T> result{};
  CEMENTITE_UNROLL
  for (int k = 0; k < N * N; ++k) {
    const int i = k / N, j = k % N;
    if (i == j) result(i, i) = a[i][i];
    if (i < j) result(i, j) = (a[i][j] + a[j][i]) * 0.5F;
  }
  return result;
}

}  // namespace detail

/// The symmetric part, (A + A^T) / 2.
template <int N, detail::NumberOrDual T>
CEMENTITE_INLINE constexpr SymmetricTensor<N, T> to_symmetric(const Tensor<N, N, T>& a) {
  return detail::symmetrized(a);
}

/// Expands a symmetric tensor of rank 2 or 4 into a full tensor that stores every entry.
template <int N, class T>
CEMENTITE_INLINE constexpr auto to_full(const SymmetricTensor<N, T>& a) {
  if constexpr (detail::NumberOrDual<T>) {
    Tensor<N, N, T> result{};
    CEMENTITE_UNROLL
    for (int k = 0; k < N * N; ++k) result[k / N][k % N] = a(k / N, k % N);
    return result;
  } else {
    Tensor<N, N, decltype(to_full(a(0, 0)))> result{};
    CEMENTITE_UNROLL
    for (int k = 0; k < N * N; ++k) result[k / N][k % N] = to_full(a(k / N, k % N));
    return result;
  }
}

/// Returns a full tensor unchanged, so that generic code can call to_full on either kind.
template <int N, class T>
CEMENTITE_INLINE constexpr Vec<N, T> to_full(const Vec<N, T>& a) {
  return a;
}

/// The identity of rank 2, as a symmetric tensor.
template <int N, class T = double>
CEMENTITE_INLINE constexpr SymmetricTensor<N, T> symmetric_identity() {
  SymmetricTensor<N, T> result{};
  CEMENTITE_UNROLL
  for (int i = 0; i < N; ++i) result(i, i) = 1;
  return result;
}

template <int N, class T, class U>
CEMENTITE_INLINE constexpr auto operator+(const SymmetricTensor<N, T>& a,
                                          const SymmetricTensor<N, U>& b) {
  return detail::from_components<N>(a.components + b.components);
}

template <int N, class T, class U>
CEMENTITE_INLINE constexpr auto operator-(const SymmetricTensor<N, T>& a,
                                          const SymmetricTensor<N, U>& b) {
  return detail::from_components<N>(a.components - b.components);
}

template <int N, class T>
CEMENTITE_INLINE constexpr SymmetricTensor<N, T> operator-(const SymmetricTensor<N, T>& a) {
  return {-a.components};
}

template <int N, class T, detail::NumberOrDual S>
CEMENTITE_INLINE constexpr auto operator*(const SymmetricTensor<N, T>& a, S s) {
  return detail::from_components<N>(a.components * s);
}

template <int N, class T, detail::NumberOrDual S>
CEMENTITE_INLINE constexpr auto operator*(S s, const SymmetricTensor<N, T>& a) {
  return a * s;
}

template <int N, class T, detail::NumberOrDual S>
CEMENTITE_INLINE constexpr auto operator/(const SymmetricTensor<N, T>& a, S s) {
  return detail::from_components<N>(a.components / s);
}

// A sum with a full tensor, or a single contraction, is not symmetric in general, so these
// overloads return full tensors.

template <int N, class T, class U>
CEMENTITE_INLINE constexpr auto operator+(const SymmetricTensor<N, T>& a,
                                          const Tensor<N, N, U>& b) {
  return to_full(a) + b;
}

template <int N, class T, class U>
CEMENTITE_INLINE constexpr auto operator+(const Tensor<N, N, T>& a,
                                          const SymmetricTensor<N, U>& b) {
  return a + to_full(b);
}

template <int N, class T, class U>
CEMENTITE_INLINE constexpr auto operator-(const SymmetricTensor<N, T>& a,
                                          const Tensor<N, N, U>& b) {
  return to_full(a) - b;
}

template <int N, class T, class U>
CEMENTITE_INLINE constexpr auto operator-(const Tensor<N, N, T>& a,
                                          const SymmetricTensor<N, U>& b) {
  return a - to_full(b);
}

template <int N, class T, class B>
CEMENTITE_INLINE constexpr auto dot(const SymmetricTensor<N, T>& a, const B& b) {
  return dot(to_full(a), to_full(b));
}

template <int M, class V, int N, class T>
CEMENTITE_INLINE constexpr auto dot(const Vec<M, V>& a, const SymmetricTensor<N, T>& b) {
  return dot(a, to_full(b));
}

/// The double contraction with a tensor of rank 2 or 4.
template <int N, detail::NumberOrDual T, class U>
CEMENTITE_INLINE constexpr auto ddot(const SymmetricTensor<N, T>& a,
                                     const SymmetricTensor<N, U>& b) {
  auto sum = a.components[0] * b.components[0];
  CEMENTITE_UNROLL
  for (int k = 1; k < SymmetricTensor<N, T>::size; ++k) {
    sum += (k < N ? 1 : 2) * a.components[k] * b.components[k];
  }
  return sum;
}

template <int N, detail::NumberOrDual T, class U>
CEMENTITE_INLINE constexpr auto ddot(const SymmetricTensor<N, T>& a, const Tensor<N, N, U>& b) {
  return ddot(a, detail::symmetrized(b));
}

template <int N, detail::NumberOrDual T, class U>
CEMENTITE_INLINE constexpr auto ddot(const Tensor<N, N, T>& a, const SymmetricTensor<N, U>& b) {
  return ddot(to_symmetric(a), b);
}

template <int N, detail::NumberOrDual T>
CEMENTITE_INLINE constexpr SymmetricTensor<N, T> transpose(const SymmetricTensor<N, T>& a) {
  return a;
}

template <int N, class T>
CEMENTITE_INLINE constexpr T trace(const SymmetricTensor<N, T>& a) {
  return trace(to_full(a));
}

template <int N, detail::NumberOrDual T>
CEMENTITE_INLINE constexpr T det(const SymmetricTensor<N, T>& a) {
  return det(to_full(a));
}

template <int N, detail::NumberOrDual T>
CEMENTITE_INLINE constexpr SymmetricTensor<N, T> inverse(const SymmetricTensor<N, T>& a) {
  const Tensor<N, N, T> whole = inverse(to_full(a));
  SymmetricTensor<N, T> result{};
  CEMENTITE_UNROLL
  for (int k = 0; k < N * N; ++k) result(k / N, k % N) = whole[k / N][k % N];
  return result;
}

}  // namespace cementite
