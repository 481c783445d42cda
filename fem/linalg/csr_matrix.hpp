#pragma once

#include <memory>
#include <vector>

#include "cementite/fem/linalg/operator.hpp"
#include "cementite/fem/linalg/sparsity.hpp"
#include "cementite/fem/linalg/tracking/condensation.hpp"

namespace cementite {

/// A matrix for a kernel: copy it in by value. It keeps the pattern and the values alive.
template <class T>
struct MatrixView {
  SparsityView pattern;
  T* values = nullptr;
  detail::ViewHoldOf<T> hold = {};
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
struct MatrixAccess;
}  // namespace detail

/// A sparse matrix on the device, in CSR or block CSR. A copy has values of its own and shares
/// the pattern. Assigning a matrix of the same pattern writes in place, so views read the new
/// values.
template <class T = double>
class CsrMatrix final : public LinearOperator<T> {
 public:
  /// Zeros.
  explicit CsrMatrix(std::shared_ptr<const SparsityPattern> pattern);

  CsrMatrix(const CsrMatrix& other);
  CsrMatrix(CsrMatrix&& other) noexcept;
  CsrMatrix& operator=(const CsrMatrix& other);
  CsrMatrix& operator=(CsrMatrix&& other) noexcept(false);
  ~CsrMatrix() override = default;

  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const override {
    return pattern()->map;
  }
  [[nodiscard]] const Context& context() const { return map()->context(); }
  [[nodiscard]] const std::shared_ptr<const SparsityPattern>& pattern() const {
    return values_.layout();
  }

  /// The number of stored entries over all parts.
  [[nodiscard]] GlobalIndex nnz() const { return map()->communicator().sum(pattern()->nnz()); }

  [[nodiscard]] const DeviceArray<T>& values() const { return values_.values(); }
  [[nodiscard]] MatrixView<T> view() { return {pattern_view(), values().data(), values_.hold()}; }
  [[nodiscard]] MatrixView<const T> view() const {
    return {pattern_view(), values().data(), values_.hold()};
  }

  [[nodiscard]] HostCsr<T> to_host() const;

  void fill(T value);

  void apply(const Vector<T>& x, Vector<T>& y) const override;
  [[nodiscard]] Vector<T> diagonal() const override;

 private:
  friend struct detail::MatrixAccess;

  void apply_stored(const Vector<T>& x, Vector<T>& y) const;

  [[nodiscard]] SparsityView pattern_view() const {
    return pattern() ? pattern()->view() : SparsityView{};
  }

  detail::ViewedArray<T, SparsityPattern> values_;  // first: it keeps Kokkos alive for the rest
  mutable std::shared_ptr<detail::Spmv<T>> spmv_;   // made by the first product
  detail::ConstraintMark<T> mark_;
};

/// Row-sum lumping: moves each row of a mass matrix onto its diagonal. It is an InputError, and
/// changes nothing, if that leaves a dof without mass, as quadratic simplices and serendipity do.
template <class T>
void lump_mass(CsrMatrix<T>& M);

namespace detail {

struct MatrixAccess {
  template <class Matrix>
  static auto& mark(Matrix& K) {
    return K.mark_;
  }

  /// The product without what DenseConstraints add.
  template <class T>
  static void apply_stored(const CsrMatrix<T>& K, const Vector<T>& x, Vector<T>& y) {
    K.apply_stored(x, y);
  }
};

/// Null if the stored entries are all of K.
template <class T>
const DenseConstraints<T>* dense_constraints_of(const CsrMatrix<T>& K) {
  const auto& applied = MatrixAccess::mark(K).applied;
  return applied && !applied->dense.weights.empty() ? &applied->dense : nullptr;
}

/// Before K's entries are handed out: throws if they are not all of K.
template <class T>
void require_all_stored(const CsrMatrix<T>& K) {
  if (dense_constraints_of(K) == nullptr) return;
  throw InputError(
      "a constraint with very many masters makes K dense, so its entries are not all stored and "
      "cannot be handed out; use solve, or take the entries before apply");
}

}  // namespace detail

}  // namespace cementite
