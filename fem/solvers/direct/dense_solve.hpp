#pragma once

// Linear systems and eigenproblems with small dense matrices, on the host. A matrix that holds NaN
// or infinity is a SolverError. This header needs neither Eigen nor Kokkos.

#include <complex>
#include <vector>

#include "cementite/fem/linalg/dense_matrix.hpp"

namespace cementite {

/// Solves A X = B by LU factorisation with partial pivoting. Throws an InputError if the shapes do
/// not match, and a SolverError if A is singular to working precision.
DenseMatrix solve(const DenseMatrix& A, const DenseMatrix& B);

namespace detail {

struct Spectrum {
  std::vector<double> values;  ///< ascending
  DenseMatrix vectors;         ///< orthonormal columns, one for each value
};

/// Returns the eigenvalues and eigenvectors of a symmetric matrix.
Spectrum symmetric_spectrum(const DenseMatrix& A);

/// Returns the eigenvalues of any square matrix.
std::vector<std::complex<double>> eigenvalues(const DenseMatrix& A);

/// Given the Gram matrix G = V^T V, returns a Z for which V Z has orthonormal columns. The
/// eigenvectors of G whose eigenvalue is at most `least` are dropped, so Z may have fewer columns.
DenseMatrix orthonormalizer(const DenseMatrix& G, double least);

/// Returns the Q of a thin QR factorisation: min(rows, columns) orthonormal columns whose span
/// contains A's columns.
DenseMatrix orthonormal_factor(const DenseMatrix& A);

}  // namespace detail
}  // namespace cementite
