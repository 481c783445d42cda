// Submatrices and arithmetic of DenseMatrix. Matrix products go through the host's gemm.

#include "cementite/fem/linalg/dense_matrix.hpp"

#include <algorithm>
#include <functional>

#include "cementite/core/error.hpp"
#include "cementite/parallel/dense/gemm.hpp"

namespace cementite {
namespace {

using detail::text;

std::string size_of(const DenseMatrix& A) { return text(A.rows(), " x ", A.columns()); }

double* end_of(DenseMatrix& A) { return A.data() + GlobalIndex{A.rows()} * A.columns(); }

}  // namespace

DenseMatrix::DenseMatrix(Index rows, Index columns) : rows_(rows), columns_(columns) {
  if (rows < 0 || columns < 0) throw InputError("there is no matrix of " + size_of(*this));
  values_.resize(GlobalIndex{rows} * columns);
}

void DenseMatrix::require_part(Index row, Index column, Index rows, Index columns) const {
  if (std::min({row, column, rows, columns}) >= 0 && rows <= rows_ - row &&
      columns <= columns_ - column)
    return;
  throw InputError(text("a matrix of ", size_of(*this), " has no part of ", rows, " x ", columns,
                        " at (", row, ", ", column, ")"));
}

DenseMatrix DenseMatrix::part(Index row, Index column, Index rows, Index columns) const {
  require_part(row, column, rows, columns);
  DenseMatrix result(rows, columns);
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i < rows; ++i) result(i, j) = (*this)(row + i, column + j);
  }
  return result;
}

void DenseMatrix::put(Index row, Index column, const DenseMatrix& entries) {
  require_part(row, column, entries.rows(), entries.columns());
  for (Index j = 0; j < entries.columns(); ++j) {
    for (Index i = 0; i < entries.rows(); ++i) (*this)(row + i, column + j) = entries(i, j);
  }
}

DenseMatrix operator+(DenseMatrix A, const DenseMatrix& B) {
  if (A.rows() != B.rows() || A.columns() != B.columns()) {
    throw InputError(text("cannot add matrices of ", size_of(A), " and ", size_of(B)));
  }
  std::transform(A.data(), end_of(A), B.data(), A.data(), std::plus{});
  return A;
}

DenseMatrix operator-(DenseMatrix A, const DenseMatrix& B) { return std::move(A) + -1.0 * B; }

DenseMatrix operator*(double factor, DenseMatrix A) {
  std::transform(A.data(), end_of(A), A.data(), [&](double entry) { return factor * entry; });
  return A;
}

DenseMatrix operator*(const DenseMatrix& A, const DenseMatrix& B) {
  if (A.columns() != B.rows()) {
    throw InputError(text("cannot multiply matrices of ", size_of(A), " and ", size_of(B)));
  }
  DenseMatrix C(A.rows(), B.columns());
  gemm(MatrixOp::none, MatrixOp::none, C.rows(), C.columns(), B.rows(), 1, A.data(), A.rows(),
       B.data(), B.rows(), 0, C.data(), C.rows(), GemmContext(Processor::host));
  return C;
}

DenseMatrix transpose(const DenseMatrix& A) {
  DenseMatrix result(A.columns(), A.rows());
  for (Index j = 0; j < A.columns(); ++j) {
    for (Index i = 0; i < A.rows(); ++i) result(j, i) = A(i, j);
  }
  return result;
}

}  // namespace cementite
