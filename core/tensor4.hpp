#pragma once

// Tensors of rank 4 and their products. Such a tensor is stored as a tensor of rank 2 whose entries
// are tensors of rank 2, so it needs no operators of its own for sums and scaling.

#include "cementite/core/symmetric_tensor.hpp"

namespace cementite {

/// A tensor of rank 4 with no symmetries, indexed as `A[i][j][k][l]`.
template <int N, class T = double>
using Tensor4 = Tensor<N, N, Tensor<N, N, T>>;

/// A tensor of rank 4 with both minor symmetries, C_ijkl = C_jikl = C_ijlk, indexed as `C(i, j)(k,
/// l)`. It stores 36 numbers in 3D.
template <int N, class T = double>
using SymmetricTensor4 = SymmetricTensor<N, SymmetricTensor<N, T>>;

/// The double contraction (A : C)_kl = A_ij C_ijkl.
template <int M, int N, detail::NumberOrDual T, detail::OfRank2 Inner>
CEMENTITE_INLINE constexpr auto ddot(const Tensor<M, N, T>& a, const Tensor<M, N, Inner>& c) {
  auto sum = a[0][0] * c[0][0];
  CEMENTITE_UNROLL
  for (int k = 1; k < M * N; ++k) sum += a[k / N][k % N] * c[k / N][k % N];
  return sum;
}

/// The double contraction (C : B)_ij = C_ijkl B_kl. If B has rank 4, so has the result.
template <int M, int N, detail::OfRank2 Inner, class B>
CEMENTITE_INLINE constexpr auto ddot(const Tensor<M, N, Inner>& c, const B& b) {
  Tensor<M, N, decltype(ddot(c[0][0], to_full(b)))> result{};
  CEMENTITE_UNROLL
  for (int k = 0; k < M * N; ++k) result[k / N][k % N] = ddot(c[k / N][k % N], to_full(b));
  return result;
}

template <int N, detail::OfRank2 Inner, class B>
CEMENTITE_INLINE constexpr auto ddot(const SymmetricTensor<N, Inner>& c, const B& b) {
  SymmetricTensor<N, decltype(ddot(c(0, 0), b))> result{};
  CEMENTITE_UNROLL
  for (int k = 0; k < N * (N + 1) / 2; ++k) result.components[k] = ddot(c.components[k], b);
  return result;
}

/// The outer (dyadic) product C_ijkl = A_ij B_kl. The result is a SymmetricTensor4 if both factors
/// are symmetric tensors, and a full tensor otherwise.
template <int M, int N, detail::NumberOrDual T, int K, int L, detail::NumberOrDual U>
CEMENTITE_INLINE constexpr auto outer(const Tensor<M, N, T>& a, const Tensor<K, L, U>& b) {
  Tensor<M, N, decltype(a[0][0] * b)> result{};
  CEMENTITE_UNROLL
  for (int k = 0; k < M * N; ++k) result[k / N][k % N] = a[k / N][k % N] * b;
  return result;
}

template <int N, detail::NumberOrDual T, detail::NumberOrDual U>
CEMENTITE_INLINE constexpr auto outer(const SymmetricTensor<N, T>& a,
                                      const SymmetricTensor<N, U>& b) {
  SymmetricTensor<N, decltype(a(0, 0) * b)> result{};
  CEMENTITE_UNROLL
  for (int k = 0; k < N * (N + 1) / 2; ++k) result.components[k] = a.components[k] * b;
  return result;
}

template <int N, detail::NumberOrDual T, detail::NumberOrDual U>
CEMENTITE_INLINE constexpr auto outer(const SymmetricTensor<N, T>& a, const Tensor<N, N, U>& b) {
  return outer(to_full(a), b);
}

template <int N, detail::NumberOrDual T, detail::NumberOrDual U>
CEMENTITE_INLINE constexpr auto outer(const Tensor<N, N, T>& a, const SymmetricTensor<N, U>& b) {
  return outer(a, to_full(b));
}

/// The part of C that has both minor symmetries: (C_ijkl + C_jikl + C_ijlk + C_jilk) / 4.
template <int N, detail::NumberOrDual T>
CEMENTITE_INLINE constexpr SymmetricTensor4<N, T> to_symmetric(const Tensor4<N, T>& c) {
  Tensor<N, N, SymmetricTensor<N, T>> half{};
  CEMENTITE_UNROLL
  for (int k = 0; k < N * N; ++k) half[k / N][k % N] = to_symmetric(c[k / N][k % N]);
  return detail::symmetrized(half);
}

/// The major transpose, whose entry ijkl is C_klij.
template <int N, detail::NumberOrDual T>
CEMENTITE_INLINE constexpr Tensor4<N, T> major_transpose(const Tensor4<N, T>& c) {
  Tensor4<N, T> result{};
  CEMENTITE_UNROLL
  for (int m = 0; m < N * N; ++m) {
    CEMENTITE_UNROLL
    for (int n = 0; n < N * N; ++n) {
      result[m / N][m % N][n / N][n % N] = c[n / N][n % N][m / N][m % N];
    }
  }
  return result;
}

template <int N, detail::NumberOrDual T>
CEMENTITE_INLINE constexpr SymmetricTensor4<N, T> major_transpose(const SymmetricTensor4<N, T>& c) {
  return to_symmetric(major_transpose(to_full(c)));
}

/// The identity of rank 4, for which I : A = A.
template <int N, class T = double>
CEMENTITE_INLINE constexpr Tensor4<N, T> identity4() {
  Tensor4<N, T> result{};
  CEMENTITE_UNROLL
  for (int k = 0; k < N * N; ++k) result[k / N][k % N][k / N][k % N] = 1;
  return result;
}

/// The symmetric identity of rank 4, for which I : A = (A + A^T) / 2.
template <int N, class T = double>
CEMENTITE_INLINE constexpr SymmetricTensor4<N, T> symmetric_identity4() {
  SymmetricTensor4<N, T> result{};
  CEMENTITE_UNROLL
  for (int k = 0; k < N * (N + 1) / 2; ++k) result.components[k].components[k] = k < N ? 1 : 0.5F;
  return result;
}

}  // namespace cementite
