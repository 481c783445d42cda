#pragma once

// A small dense matrix on the host, for Gram matrices and reduced models. This header needs no
// Kokkos.

#include <vector>

#include "cementite/core/index.hpp"

namespace cementite {

/// A small column-major matrix on the host. In a parallel run each part holds a full copy. A vector
/// is a matrix with one column.
class DenseMatrix {
 public:
  DenseMatrix() = default;

  /// Makes a zero matrix. Throws an InputError if a size is negative.
  DenseMatrix(Index rows, Index columns);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }

  /// The entries, [column][row].
  [[nodiscard]] double* data() { return values_.data(); }
  [[nodiscard]] const double* data() const { return values_.data(); }

  /// Entry (i, j). The indices are not checked.
  double& operator()(Index i, Index j = 0) { return values_[i + GlobalIndex{j} * rows_]; }
  double operator()(Index i, Index j = 0) const { return values_[i + GlobalIndex{j} * rows_]; }

  /// Returns a copy of the `rows` x `columns` submatrix whose first entry is (row, column). Throws
  /// an InputError if the submatrix does not lie inside the matrix.
  [[nodiscard]] DenseMatrix part(Index row, Index column, Index rows, Index columns) const;

  /// Overwrites the submatrix whose first entry is (row, column) with `entries`. Throws an
  /// InputError if `entries` does not fit.
  void put(Index row, Index column, const DenseMatrix& entries);

 private:
  void require_part(Index row, Index column, Index rows, Index columns) const;

  Index rows_ = 0;
  Index columns_ = 0;
  std::vector<double> values_;
};

/// Matrix arithmetic. A sum, difference or product of mismatched sizes throws an InputError.
DenseMatrix operator+(DenseMatrix A, const DenseMatrix& B);
DenseMatrix operator-(DenseMatrix A, const DenseMatrix& B);
DenseMatrix operator*(double factor, DenseMatrix A);
DenseMatrix operator*(const DenseMatrix& A, const DenseMatrix& B);
DenseMatrix transpose(const DenseMatrix& A);

}  // namespace cementite
