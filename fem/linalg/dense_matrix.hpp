#pragma once

// This header needs no Kokkos.

#include <vector>

#include "cementite/core/index.hpp"

namespace cementite {

/// A small matrix on the host, stored by columns, of which each part has a copy. A vector is a
/// matrix of one column.
class DenseMatrix {
 public:
  DenseMatrix() = default;

  /// Zeros.
  DenseMatrix(Index rows, Index columns);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }

  [[nodiscard]] double* data() { return values_.data(); }
  [[nodiscard]] const double* data() const { return values_.data(); }

  double& operator()(Index i, Index j = 0) { return values_[i + GlobalIndex{j} * rows_]; }
  double operator()(Index i, Index j = 0) const { return values_[i + GlobalIndex{j} * rows_]; }

  /// A copy of that many rows and columns from (row, column) on.
  [[nodiscard]] DenseMatrix part(Index row, Index column, Index rows, Index columns) const;

  /// Overwrites the entries from (row, column) on.
  void put(Index row, Index column, const DenseMatrix& entries);

 private:
  void require_part(Index row, Index column, Index rows, Index columns) const;

  Index rows_ = 0;
  Index columns_ = 0;
  std::vector<double> values_;
};

DenseMatrix operator+(DenseMatrix A, const DenseMatrix& B);
DenseMatrix operator-(DenseMatrix A, const DenseMatrix& B);
DenseMatrix operator*(double factor, DenseMatrix A);
DenseMatrix operator*(const DenseMatrix& A, const DenseMatrix& B);
DenseMatrix transpose(const DenseMatrix& A);

}  // namespace cementite
