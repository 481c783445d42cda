#pragma once

// The sparse matrix on the device, in compressed sparse row (CSR) or block CSR format.

#include <memory>
#include <vector>

#include "cementite/fem/linalg/operator.hpp"
#include "cementite/fem/linalg/sparsity.hpp"
#include "cementite/fem/linalg/tracking/condensation.hpp"

namespace cementite {

/// A view of a CsrMatrix, for a kernel to capture by value. The view keeps the pattern and the
/// values alive. Entry (i, j) is `values[pattern.find(i, j)]`.
template <class T>
struct MatrixView {
  SparsityView pattern;
  T* values = nullptr;
  detail::ViewHoldOf<T> hold = {};
};

/// A host copy of this part's rows in scalar CSR, with local column numbers.
template <class T>
struct HostCsr {
  std::vector<GlobalIndex> offsets;  ///< [row + 1]
  std::vector<Index> columns;        ///< [entry]
  std::vector<T> values;             ///< [entry]
};

namespace detail {
template <class T>
class Spmv;
struct MatrixAccess;
}  // namespace detail

/// A square sparse matrix on the device, in CSR or block CSR, with values in float or double. Each
/// part stores the rows that it owns. Make one with `allocate_matrix` or `matrix_from_rows`.
///
/// A copy has its own values and shares the pattern. Assigning a matrix of the same pattern writes
/// in place, so existing views read the new values.
template <class T = double>
class CsrMatrix final : public LinearOperator<T> {
 public:
  /// Makes a zero matrix. Throws an InputError if the pattern is null, has no index map, or has the
  /// wrong number of row offsets.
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

  /// The number of stored scalar entries, summed over all parts. Collective.
  [[nodiscard]] GlobalIndex nnz() const { return map()->communicator().sum(pattern()->nnz()); }

  /// This part's stored values on the device, [block][row in block][column in block].
  [[nodiscard]] const DeviceArray<T>& values() const { return values_.values(); }
  [[nodiscard]] MatrixView<T> view() { return {pattern_view(), values().data(), values_.hold()}; }
  [[nodiscard]] MatrixView<const T> view() const {
    return {pattern_view(), values().data(), values_.hold()};
  }

  /// Copies this part's rows to the host, expanding any blocks into scalar CSR. Throws an
  /// InputError if a constraint with very many masters is held outside the stored entries.
  [[nodiscard]] HostCsr<T> to_host() const;

  /// Read, set or add to the entry with these global numbers. Collective, with the same arguments
  /// on all parts. An entry that is not stored reads as 0. They throw an InputError if a number is
  /// out of range, or if a value other than 0 has no place in the pattern.
  [[nodiscard]] T at(GlobalIndex row, GlobalIndex column) const;
  void set(GlobalIndex row, GlobalIndex column, T value);
  void add(GlobalIndex row, GlobalIndex column, T value);

  /// Sets every stored entry to `value`. The matrix then no longer counts as constrained.
  void fill(T value);

  /// Computes y = A x. Collective. Throws an InputError if x and y are the same vector, or if
  /// either has a different index map from the matrix.
  void apply(const Vector<T>& x, Vector<T>& y) const override;

  /// Returns the stored diagonal, with 0 where the pattern has no diagonal entry.
  [[nodiscard]] Vector<T> diagonal() const override;

 private:
  friend struct detail::MatrixAccess;

  void apply_stored(const Vector<T>& x, Vector<T>& y) const;

  [[nodiscard]] SparsityView pattern_view() const {
    return pattern() ? pattern()->view() : SparsityView{};
  }

  detail::ViewedArray<T, SparsityPattern> values_;  // declared first, to keep Kokkos alive
  mutable std::shared_ptr<detail::Spmv<T>> spmv_;   // created by the first product
  detail::ConstraintMark<T> mark_;
};

/// Row-sum lumping: replaces M by the diagonal matrix of its row sums. Throws an InputError, and
/// leaves M unchanged, if constraints have been applied to M, or if a dof would get a zero or
/// negative mass, as happens with quadratic simplices and serendipity elements.
template <class T>
void lump_mass(CsrMatrix<T>& M);

namespace detail {

/// Gives the library access to the private members of a CsrMatrix.
struct MatrixAccess {
  template <class Matrix>
  static auto& mark(Matrix& K) {
    return K.mark_;
  }

  /// Computes y = K0 x from the stored entries alone, without the terms of DenseConstraints.
  template <class T>
  static void apply_stored(const CsrMatrix<T>& K, const Vector<T>& x, Vector<T>& y) {
    K.apply_stored(x, y);
  }
};

/// Returns the constraints that K holds outside its stored entries, or null if there are none.
template <class T>
const DenseConstraints<T>* dense_constraints_of(const CsrMatrix<T>& K) {
  const auto& applied = MatrixAccess::mark(K).applied;
  return applied && !applied->dense.weights.empty() ? &applied->dense : nullptr;
}

/// Throws an InputError if K has dense constraints, since its stored entries are then not the whole
/// matrix. Call this before exporting the entries.
template <class T>
void require_all_stored(const CsrMatrix<T>& K) {
  if (dense_constraints_of(K) == nullptr) return;
  throw InputError(
      "a constraint with very many masters makes K dense, so its entries are not all stored and "
      "cannot be handed out; use solve, or take the entries before apply");
}

}  // namespace detail

}  // namespace cementite
