#pragma once

// Small dense linear systems inside a kernel, as the local Newton iteration of a material needs.

#include "cementite/core/math.hpp"

namespace cementite {

/// Solves A x = b by Gaussian elimination with scaled partial pivoting, so the units of the
/// equations do not matter. `b` is a Vec, or a Tensor with a column for each right-hand side. The
/// entries may be duals. A zero pivot gives infinity or NaN.
template <int N, detail::NumberOrDual T, class Row>
CEMENTITE_INLINE auto solve(Tensor<N, N, T> A, const Vec<N, Row>& b) {
  using Entry = std::common_type_t<T, detail::ScalarOf<Row>>;
  detail::WithEntries<Vec<N, Row>, Entry> x{};
  CEMENTITE_UNROLL
  for (int k = 0; k < detail::Entries<Vec<N, Row>>::size; ++k) {
    detail::stored(x, k) = detail::stored(b, k);
  }
  Vec<N, detail::PlainOf<T>> sizes{};
  CEMENTITE_UNROLL
  for (int k = 0; k < N * N; ++k) sizes[k / N] = max(sizes[k / N], abs(value_of(A[k / N][k % N])));

  const auto swap = [](auto& first, auto& second) {
    const auto kept = first;
    first = second;
    second = kept;
  };
  // Rows are swapped in pairs of constant indices, which keeps them in a GPU's registers.
  CEMENTITE_UNROLL
  for (int k = 0; k < N; ++k) {
    CEMENTITE_UNROLL
    for (int i = k + 1; i < N; ++i) {
      if (abs(value_of(A[i][k])) / sizes[i] <= abs(value_of(A[k][k])) / sizes[k]) continue;
      swap(A[i], A[k]);
      swap(x[i], x[k]);
      swap(sizes[i], sizes[k]);
    }
    CEMENTITE_UNROLL
    for (int i = k + 1; i < N; ++i) {
      const T factor = A[i][k] / A[k][k];
      A[i] -= factor * A[k];
      x[i] -= factor * x[k];
    }
  }
  CEMENTITE_UNROLL
  for (int i = N - 1; i >= 0; --i) {
    CEMENTITE_UNROLL
    for (int j = i + 1; j < N; ++j) x[i] -= A[i][j] * x[j];
    x[i] = x[i] / A[i][i];
  }
  return x;
}

}  // namespace cementite
