// Storage, products and row-sum lumping of CsrMatrix.

#include "cementite/fem/linalg/csr_matrix.hpp"

#include <utility>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/matrix_arithmetic.hpp"
#include "cementite/fem/linalg/products/spmv.hpp"

namespace cementite {
namespace {

// Checks the pattern and allocates zeroed values, followed by room for the ghost rows.
template <class T>
detail::ViewedArray<T, SparsityPattern> zero_matrix(
    std::shared_ptr<const SparsityPattern> pattern) {
  if (!pattern || !pattern->map) {
    throw InputError("a matrix needs a pattern with an index map; make it with allocate_matrix");
  }
  const Index n_rows = pattern->map->n_owned();
  const auto n_offsets = pattern->wide_offsets.size() + pattern->narrow_offsets.size();
  if (pattern->block_size < 1 || n_rows % pattern->block_size != 0 ||
      std::cmp_not_equal(n_offsets, pattern->n_block_rows() + 1)) {
    throw InputError(detail::text("a pattern of ", n_rows, " rows in blocks of ",
                                  pattern->block_size, " has ", n_offsets,
                                  " offsets; it needs whole blocks, and an offset for each block "
                                  "row and one more"));
  }
  const GlobalIndex ghost_entries =
      pattern->ghost_row_blocks * pattern->block_size * pattern->block_size;
  const ExecutionSpace& space = pattern->map->context().space();
  const GlobalIndex nnz = pattern->nnz();
  const auto all =
      detail::allocate_filled<T>(space, "Cementite::CsrMatrix::values", nnz + ghost_entries);
  return {detail::Owner::matrix, std::move(pattern), space, detail::subarray(all, 0, nnz),
          ghost_entries};
}

}  // namespace

template <class T>
CsrMatrix<T>::CsrMatrix(std::shared_ptr<const SparsityPattern> pattern)
    : values_(zero_matrix<T>(std::move(pattern))) {}

template <class T>
CsrMatrix<T>::CsrMatrix(const CsrMatrix& other)
    : LinearOperator<T>(other), values_(other.values_), mark_(other.mark_) {}

template <class T>
CsrMatrix<T>::CsrMatrix(CsrMatrix&& other) noexcept
    : values_(std::move(other.values_)),
      spmv_(std::move(other.spmv_)),
      mark_(std::move(other.mark_)) {}

// Both assignments release spmv_ before the old pattern, which keeps Kokkos alive for its arrays.
template <class T>
CsrMatrix<T>& CsrMatrix<T>::operator=(const CsrMatrix& other) {
  if (this == &other) return *this;
  if (pattern() != other.pattern()) spmv_.reset();
  mark_ = other.mark_;
  values_ = other.values_;
  return *this;
}

template <class T>
CsrMatrix<T>& CsrMatrix<T>::operator=(CsrMatrix&& other) noexcept(false) {
  if (this == &other) return *this;
  if (pattern() != other.pattern()) spmv_ = other.spmv_;
  other.spmv_.reset();
  mark_ = std::move(other.mark_);
  values_ = std::move(other.values_);
  return *this;
}

template <class T>
HostCsr<T> CsrMatrix<T>::to_host() const {
  detail::require_all_stored(*this);
  const ExecutionSpace& space = context().space();
  HostCsr<T> stored{
      {}, detail::to_host(space, pattern()->columns), detail::to_host(space, values())};
  if (pattern()->wide()) {
    stored.offsets = detail::to_host(space, pattern()->wide_offsets);
  } else {
    const auto narrow = detail::to_host(space, pattern()->narrow_offsets);
    stored.offsets.assign(narrow.begin(), narrow.end());
  }
  if (pattern()->block_size == 1) return stored;

  HostCsr<T> scalar{{0}, {}, {}};
  scalar.columns.reserve(stored.values.size());
  scalar.values.reserve(stored.values.size());
  const int b = pattern()->block_size;
  for (Index row = 0; row < map()->n_owned(); ++row) {
    for (auto block = stored.offsets[row / b]; block < stored.offsets[row / b + 1]; ++block) {
      for (int c = 0; c < b; ++c) {
        scalar.columns.push_back(stored.columns[block] * b + c);
        scalar.values.push_back(stored.values[(block * b + row % b) * b + c]);
      }
    }
    scalar.offsets.push_back(static_cast<GlobalIndex>(scalar.values.size()));
  }
  return scalar;
}

template <class T>
T CsrMatrix<T>::at(GlobalIndex row, GlobalIndex column) const {
  return detail::read_entry(*this, row, column);
}

template <class T>
void CsrMatrix<T>::set(GlobalIndex row, GlobalIndex column, T value) {
  detail::write_entry(*this, row, column, value, false);
}

template <class T>
void CsrMatrix<T>::add(GlobalIndex row, GlobalIndex column, T value) {
  detail::write_entry(*this, row, column, value, true);
}

template <class T>
void CsrMatrix<T>::fill(T value) {
  mark_ = {};
  detail::fill(context().space(), values(), value);
}

template <class T>
void CsrMatrix<T>::apply_stored(const Vector<T>& x, Vector<T>& y) const {
  detail::require_same_map(map(), x.map(), "the matrix and the vector that it multiplies");
  detail::require_same_map(map(), y.map(), "the matrix and the vector that takes its product");
  if (&x == &y) throw InputError("y = A x needs two different vectors; copy x first");
  if (!spmv_ || spmv_->values() != values().data()) {  // a move may change the storage
    spmv_ = std::make_shared<detail::Spmv<T>>(*pattern(), values().data());
  }
  spmv_->multiply(x.values(), y.view().data);
}

template <class T>
void CsrMatrix<T>::apply(const Vector<T>& x, Vector<T>& y) const {
  apply_stored(x, y);
  detail::VectorAccess::origin(y) = detail::Origin{.product = mark_.applied != nullptr};
  const detail::DenseConstraints<T>* dense = detail::dense_constraints_of(*this);
  if (dense == nullptr) return;
  // Add the low-rank terms B t + W (R^T x + D t); see DenseConstraints.
  const Index count = dense->block.rows();
  DenseMatrix dependent(count, 1);
  for (Index k = 0; k < count; ++k) dependent(k) = dot(dense->weights[k], x) + x.at(dense->dofs[k]);
  const DenseMatrix forces = dense->block * dependent;
  for (Index k = 0; k < count; ++k) {
    axpby(dependent(k), dense->columns[k], 1, y);
    axpby(forces(k) + dot(dense->rows[k], x), dense->weights[k], 1, y);
  }
}

template <class T>
Vector<T> CsrMatrix<T>::diagonal() const {
  Vector<T> result(map());
  const auto d = result.view();
  const auto matrix = view();
  detail::for_each(
      context().space(), "Cementite::CsrMatrix::diagonal", result.size(), KOKKOS_LAMBDA(Index i) {
        const GlobalIndex at = matrix.pattern.find(i, i);
        if (at >= 0) d[i] = matrix.values[at];
      });
  return result;
}

template <class T>
void lump_mass(CsrMatrix<T>& M) {
  if (detail::MatrixAccess::mark(M).applied) {
    throw InputError("the mass matrix has constraints applied; lump it as it was assembled");
  }
  if (M.pattern()->oriented) {
    throw InputError(
        "edge and face elements cannot be lumped, since their row sums depend on the directions of "
        "the dofs; use the consistent matrix");
  }
  Vector<T> margin(M.map());
  Vector<T> sums(M.map());
  margin.fill(1);
  M.apply(margin, sums);
  margin = M.diagonal();
  // A row sum that should be 0 comes out as round-off of either sign, so each sum must reach a
  // thousandth of its diagonal entry. The tolerance `rounding` lets empty rows pass.
  const double rounding = 16 * std::numeric_limits<T>::epsilon() * maximum(margin);
  axpby(1, sums, -1e-3, margin);
  if (minimum(margin) < -rounding) {
    throw InputError(
        "these elements cannot be lumped, since the rows of their mass matrix have sums of 0 or "
        "less; use order 1, or the consistent matrix");
  }
  M.fill(0);
  const auto d = sums.view();
  const auto matrix = M.view();
  detail::for_each(
      M.context().space(), "Cementite::lump_mass", sums.size(), KOKKOS_LAMBDA(Index i) {
        const GlobalIndex at = matrix.pattern.find(i, i);
        if (at >= 0) matrix.values[at] = d[i];
      });
}

template void lump_mass(CsrMatrix<float>&);
template void lump_mass(CsrMatrix<double>&);
template class CsrMatrix<float>;
template class CsrMatrix<double>;

}  // namespace cementite
