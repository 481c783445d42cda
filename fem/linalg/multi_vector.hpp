#pragma once

// A tall, thin dense matrix whose columns are distributed vectors, such as a basis of modes.

#include <memory>

#include "cementite/fem/linalg/dense_matrix.hpp"
#include "cementite/fem/linalg/operator.hpp"

namespace cementite {

/// Vectors of one index map, stored as the columns of a column-major array on the device. No ghosts
/// are stored, so each part's rows form a stripe for `pgemm_ssb` and `pgemm_sbs` with leading
/// dimension rows(). A copy is deep.
class MultiVector {
 public:
  /// Makes `columns` zero vectors. Throws an InputError if the map is null or `columns` is
  /// negative.
  explicit MultiVector(std::shared_ptr<const IndexMap> map, Index columns = 0);

  MultiVector(const MultiVector& other);
  MultiVector(MultiVector&& other) noexcept;

  /// Writes in place if the map and the number of columns match, so data() remains valid.
  MultiVector& operator=(MultiVector other);
  ~MultiVector() = default;

  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const { return map_; }
  [[nodiscard]] const Context& context() const { return map_->context(); }

  /// The number of rows that this part owns.
  [[nodiscard]] Index rows() const { return map_->n_owned(); }
  [[nodiscard]] Index columns() const { return columns_; }

  /// A device pointer to the first entry of a column. The column number is not checked.
  [[nodiscard]] double* data(Index column = 0) {
    return values_.data() + GlobalIndex{column} * rows();
  }
  [[nodiscard]] const double* data(Index column = 0) const {
    return values_.data() + GlobalIndex{column} * rows();
  }

  /// These functions copy a column out or in; `push_back` appends one and may invalidate data().
  /// They throw an InputError if there is no column j, or if x has a different index map.
  [[nodiscard]] Vector<double> column(Index j) const;
  void get_column(Index j, Vector<double>& x) const;
  void set_column(Index j, const Vector<double>& x);
  void push_back(const Vector<double>& x);

 private:
  [[nodiscard]] DeviceArray<double> entries(Index j, const Vector<double>& x) const;

  std::shared_ptr<const IndexMap> map_;  // declared first, to keep Kokkos alive for the values
  Index columns_;
  DeviceArray<double> values_;  // [column][row], possibly with spare capacity
};

/// Returns X^T Y on every part. Collective. Throws an InputError if the index maps differ.
DenseMatrix dot(const MultiVector& X, const MultiVector& Y);
DenseMatrix dot(const MultiVector& X, const Vector<double>& y);

/// Returns X C. Throws an InputError unless C has a row for each column of X.
MultiVector operator*(const MultiVector& X, const DenseMatrix& C);

/// Returns A X, applying A to one column at a time. Throws an InputError if the index maps differ.
MultiVector operator*(const LinearOperator<double>& A, const MultiVector& X);

}  // namespace cementite
