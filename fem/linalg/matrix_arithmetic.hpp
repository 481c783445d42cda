#pragma once

// Sums, multiples and transposes of sparse matrices, on the device. All are collective. They take
// matrices as assembled, and throw an InputError for one that has constraints applied.

#include <utility>

#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite {

/// Computes B = a A + b B, in B's pattern. Throws an InputError, with B unchanged, if the index
/// maps differ or A has an entry other than 0 for which that pattern has no place.
template <class T>
void axpby(double a, const CsrMatrix<T>& A, double b, CsrMatrix<T>& B);

/// Returns the transpose in A's pattern. Throws an InputError if an entry other than 0 has no
/// mirror image in it.
template <class T>
[[nodiscard]] CsrMatrix<T> transpose(const CsrMatrix<T>& A);

template <class T>
CsrMatrix<T>& operator+=(CsrMatrix<T>& A, const CsrMatrix<T>& B) {
  axpby(1, B, 1, A);
  return A;
}

template <class T>
CsrMatrix<T>& operator-=(CsrMatrix<T>& A, const CsrMatrix<T>& B) {
  axpby(-1, B, 1, A);
  return A;
}

template <class T>
CsrMatrix<T>& operator*=(CsrMatrix<T>& A, double factor) {
  axpby(factor, A, 0, A);
  return A;
}

template <class T>
CsrMatrix<T>& operator/=(CsrMatrix<T>& A, double divisor) {
  return A *= 1 / divisor;
}

namespace detail {

/// Returns A + b B, in the pattern that has more entries.
template <class T>
CsrMatrix<T> sum_of(CsrMatrix<T> A, double b, const CsrMatrix<T>& B) {
  if (A.pattern() == B.pattern() || A.nnz() >= B.nnz()) {
    axpby(b, B, 1, A);
    return A;
  }
  CsrMatrix<T> sum = B;
  axpby(1, A, b, sum);
  return sum;
}

/// The work of CsrMatrix::at, set and add.
template <class T>
T read_entry(const CsrMatrix<T>& A, GlobalIndex row, GlobalIndex column);
template <class T>
void write_entry(CsrMatrix<T>& A, GlobalIndex row, GlobalIndex column, T value, bool add);

/// Computes B = a A + b B for matrices of one pattern, and marks B as unconstrained. If b = 0, B's
/// old values are ignored.
template <class T>
void add_matrices(double a, const CsrMatrix<T>& A, double b, CsrMatrix<T>& B);

}  // namespace detail

template <class T>
[[nodiscard]] CsrMatrix<T> operator+(CsrMatrix<T> A, const CsrMatrix<T>& B) {
  return detail::sum_of(std::move(A), 1, B);
}

template <class T>
[[nodiscard]] CsrMatrix<T> operator-(CsrMatrix<T> A, const CsrMatrix<T>& B) {
  return detail::sum_of(std::move(A), -1, B);
}

template <class T>
[[nodiscard]] CsrMatrix<T> operator*(double factor, CsrMatrix<T> A) {
  A *= factor;
  return A;
}

template <class T>
[[nodiscard]] CsrMatrix<T> operator*(CsrMatrix<T> A, double factor) {
  return factor * std::move(A);
}

template <class T>
[[nodiscard]] CsrMatrix<T> operator/(CsrMatrix<T> A, double divisor) {
  return 1 / divisor * std::move(A);
}

template <class T>
[[nodiscard]] CsrMatrix<T> operator-(CsrMatrix<T> A) {
  return -1.0 * std::move(A);
}

}  // namespace cementite
