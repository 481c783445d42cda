#pragma once

// Small dense problems, on the host. This header needs neither Eigen nor Kokkos.

#include <complex>
#include <vector>

#include "cementite/fem/linalg/dense_matrix.hpp"

namespace cementite {

/// The X of A X = B. An A that is singular to rounding is a SolverError.
DenseMatrix solve(const DenseMatrix& A, const DenseMatrix& B);

namespace detail {

struct Spectrum {
  std::vector<double> values;  ///< ascending
  DenseMatrix vectors;         ///< orthonormal
};

Spectrum symmetric_spectrum(const DenseMatrix& A);

/// Of any square matrix.
std::vector<std::complex<double>> eigenvalues(const DenseMatrix& A);

/// For the Gram matrix G of some vectors, the Z that makes an orthonormal basis of them. It leaves
/// out the directions whose squared length is `least` or less.
DenseMatrix orthonormalizer(const DenseMatrix& G, double least);

/// Orthonormal columns whose span holds A's: as many as A has columns, or rows if those are fewer.
DenseMatrix orthonormal_cover(const DenseMatrix& A);

}  // namespace detail
}  // namespace cementite
