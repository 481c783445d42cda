#pragma once

#include <memory>

#include "cementite/fem/linalg/dense_matrix.hpp"
#include "cementite/fem/linalg/operator.hpp"

namespace cementite {

/// Vectors of one index map, side by side on the device. It has no ghosts, so that each part's
/// share is a stripe for `pgemm_ssb` and `pgemm_sbs`, whose leading dimension is rows(). A copy is
/// deep.
class MultiVector {
 public:
  /// Zeros.
  explicit MultiVector(std::shared_ptr<const IndexMap> map, Index columns = 0);

  MultiVector(const MultiVector& other);
  MultiVector(MultiVector&& other) noexcept;

  /// With the same map and as many columns, it writes in place, so that data() stays good.
  MultiVector& operator=(MultiVector other);
  ~MultiVector() = default;

  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const { return map_; }
  [[nodiscard]] const Context& context() const { return map_->context(); }

  /// The owned ones.
  [[nodiscard]] Index rows() const { return map_->n_owned(); }
  [[nodiscard]] Index columns() const { return columns_; }

  /// Where a column starts, on the device.
  [[nodiscard]] double* data(Index column = 0) {
    return values_.data() + GlobalIndex{column} * rows();
  }
  [[nodiscard]] const double* data(Index column = 0) const {
    return values_.data() + GlobalIndex{column} * rows();
  }

  /// These copy.
  [[nodiscard]] Vector<double> column(Index j) const;
  void get_column(Index j, Vector<double>& x) const;
  void set_column(Index j, const Vector<double>& x);
  void push_back(const Vector<double>& x);

 private:
  [[nodiscard]] DeviceArray<double> entries(Index j, const Vector<double>& x) const;

  std::shared_ptr<const IndexMap> map_;  // first: it keeps Kokkos alive for the values
  Index columns_;
  DeviceArray<double> values_;  // it may have room for more columns
};

/// X^T Y, over all parts.
DenseMatrix dot(const MultiVector& X, const MultiVector& Y);
DenseMatrix dot(const MultiVector& X, const Vector<double>& y);

/// The combinations of X's columns that C's columns give.
MultiVector operator*(const MultiVector& X, const DenseMatrix& C);

/// A times each column.
MultiVector operator*(const LinearOperator<double>& A, const MultiVector& X);

}  // namespace cementite
