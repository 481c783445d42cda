#pragma once

#include <memory>
#include <vector>

#include "cementite/fem/linalg/operator.hpp"
#include "cementite/fem/linalg/sparsity.hpp"

namespace cementite {

/// A matrix for a kernel: copy it in by value. It does not keep the matrix alive.
template <class T>
struct MatrixView {
  SparsityView pattern;
  T* values = nullptr;
};

/// A matrix on the host in plain CSR, whatever its layout on the device.
template <class T>
struct HostCsr {
  std::vector<GlobalIndex> offsets;
  std::vector<Index> columns;
  std::vector<T> values;
};

namespace detail {
template <class T>
class Spmv;
}

/// A sparse matrix on the device, in CSR or block CSR. A copy has values of its own and shares
/// the pattern.
template <class T = double>
class CsrMatrix final : public LinearOperator<T> {
 public:
  /// Zeros.
  explicit CsrMatrix(std::shared_ptr<const SparsityPattern> pattern);

  CsrMatrix(const CsrMatrix& other);
  CsrMatrix(CsrMatrix&& other) noexcept;
  CsrMatrix& operator=(const CsrMatrix& other);
  CsrMatrix& operator=(CsrMatrix&& other) noexcept;
  ~CsrMatrix() override = default;

  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const override {
    return pattern_->map;
  }
  [[nodiscard]] const Context& context() const { return map()->context(); }
  [[nodiscard]] const std::shared_ptr<const SparsityPattern>& pattern() const { return pattern_; }

  /// The number of stored entries over all parts.
  [[nodiscard]] GlobalIndex nnz() const { return map()->communicator().sum(pattern_->nnz()); }

  [[nodiscard]] const DeviceArray<T>& values() const { return values_; }
  [[nodiscard]] MatrixView<T> view() { return {pattern_->view(), values_.data()}; }
  [[nodiscard]] MatrixView<const T> view() const { return {pattern_->view(), values_.data()}; }

  [[nodiscard]] HostCsr<T> to_host() const;

  void fill(T value);

  void apply(const Vector<T>& x, Vector<T>& y) const override;
  [[nodiscard]] Vector<T> diagonal() const override;

 private:
  std::shared_ptr<const SparsityPattern> pattern_;  // first: it keeps Kokkos alive for the rest
  DeviceArray<T> values_;
  mutable std::shared_ptr<detail::Spmv<T>> spmv_;  // made by the first product
};

}  // namespace cementite
