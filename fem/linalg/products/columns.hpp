#pragma once

// Dense products on ranges of columns of a MultiVector, as eigensolvers and POD need them.

#include "cementite/fem/linalg/multi_vector.hpp"
#include "cementite/parallel/dense/gemm.hpp"

namespace cementite::detail {

/// A non-owning view of consecutive columns on the device.
struct Columns {
  const IndexMap* map;
  const double* data;  ///< [column][owned row]
  Index count;
};

inline Columns columns(const MultiVector& X, Index first, Index count) {
  return {X.map().get(), X.data(first), count};
}

inline Columns columns(const MultiVector& X) { return columns(X, 0, X.columns()); }

/// Writes X^T Y into G, starting at column `first`. `fill` selects the triangle of G that may be
/// written, or all of it. Collective.
void dot_into(const Columns& X, const Columns& Y, DenseMatrix& G, Index first, FillMode fill);

/// Returns X^T Y on every part. Collective.
DenseMatrix dot(const Columns& X, const Columns& Y);

/// Returns X^T Y where the result is known to be symmetric, computing only its upper triangle.
DenseMatrix symmetric_dot(const Columns& X, const Columns& Y);

/// Copies the upper triangle of the square matrix G into the lower one.
void mirror_upper_triangle(DenseMatrix& G);

/// Returns rank 0's A on every part. The BLAS of different ranks may round differently, and a
/// difference of one ulp can rotate the eigenvectors of a repeated eigenvalue.
DenseMatrix broadcast_matrix(const IndexMap& map, const DenseMatrix& A);

/// Computes Y = alpha X C + beta Y, where Y is a device array [column of C][owned row].
void combine(double alpha, const Columns& X, const DenseMatrix& C, double beta, double* Y);

/// Sets Y(:, j) = A X(:, j) for the `count` columns from `first` on.
void apply_to_columns(const LinearOperator<double>& A, const MultiVector& X, Index first,
                      Index count, MultiVector& Y);

}  // namespace cementite::detail
