#pragma once

// Products of runs of a multi-vector's columns.

#include "cementite/fem/linalg/multi_vector.hpp"
#include "cementite/parallel/dense/gemm.hpp"

namespace cementite::detail {

struct Columns {
  const IndexMap* map;
  const double* data;
  Index count;
};

inline Columns columns(const MultiVector& X, Index first, Index count) {
  return {X.map().get(), X.data(first), count};
}

inline Columns columns(const MultiVector& X) { return columns(X, 0, X.columns()); }

/// Writes X^T Y into G from the column `first` on, and there only on one triangle.
void dot_into(const Columns& X, const Columns& Y, DenseMatrix& G, Index first, FillMode fill);

DenseMatrix dot(const Columns& X, const Columns& Y);

/// X^T Y where that is known to be symmetric, from its upper triangle.
DenseMatrix symmetric_dot(const Columns& X, const Columns& Y);

void mirror_upper_triangle(DenseMatrix& G);

/// The first part's on all. Their BLAS may round differently, and one ulp can turn the eigenvectors
/// of a repeated value.
DenseMatrix agreed(const IndexMap& map, const DenseMatrix& A);

/// Y = alpha X C + beta Y, for the columns that start at Y.
void combine(double alpha, const Columns& X, const DenseMatrix& C, double beta, double* Y);

/// Y's columns from `first` on become A times those of X.
void apply_to_columns(const LinearOperator<double>& A, const MultiVector& X, Index first,
                      Index count, MultiVector& Y);

}  // namespace cementite::detail
