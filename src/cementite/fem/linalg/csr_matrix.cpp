#include "cementite/fem/linalg/csr_matrix.hpp"

#include <utility>

#include "cementite/core/detail/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/detail/spmv.hpp"

namespace cementite {
namespace {

template <class T>
DeviceArray<T> zeros(const std::shared_ptr<const SparsityPattern>& pattern) {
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
  const GlobalIndex spare = pattern->spare_blocks * pattern->block_size * pattern->block_size;
  const auto all = detail::allocate_filled<T>(
      pattern->map->context().space(), "Cementite::CsrMatrix::values", pattern->nnz() + spare);
  return detail::stretch(all, 0, pattern->nnz());
}

}  // namespace

template <class T>
CsrMatrix<T>::CsrMatrix(std::shared_ptr<const SparsityPattern> pattern)
    : pattern_(std::move(pattern)), values_(zeros<T>(pattern_)) {}

template <class T>
CsrMatrix<T>::CsrMatrix(const CsrMatrix& other) : pattern_(other.pattern_) {
  if (!pattern_) return;
  values_ = zeros<T>(pattern_);
  Kokkos::deep_copy(context().space(), values_, other.values_);
}

// Moving a Kokkos view copies it, which would leave an array with nothing to keep Kokkos alive.
template <class T>
CsrMatrix<T>::CsrMatrix(CsrMatrix&& other) noexcept
    : pattern_(std::move(other.pattern_)),
      values_(std::exchange(other.values_, {})),
      spmv_(std::move(other.spmv_)) {}

template <class T>
CsrMatrix<T>& CsrMatrix<T>::operator=(const CsrMatrix& other) {
  if (this == &other) return *this;
  if (pattern_ && pattern_ == other.pattern_) {
    Kokkos::deep_copy(context().space(), values_, other.values_);
  } else {
    *this = CsrMatrix(other);
  }
  return *this;
}

// The old arrays must go before the old pattern, as they do in the destructor.
template <class T>
CsrMatrix<T>& CsrMatrix<T>::operator=(CsrMatrix&& other) noexcept {
  CsrMatrix old(std::move(other));
  std::swap(pattern_, old.pattern_);
  std::swap(values_, old.values_);
  std::swap(spmv_, old.spmv_);
  return *this;
}

template <class T>
HostCsr<T> CsrMatrix<T>::to_host() const {
  const ExecutionSpace& space = context().space();
  HostCsr<T> stored{{}, detail::to_host(space, pattern_->columns), detail::to_host(space, values_)};
  if (pattern_->wide()) {
    stored.offsets = detail::to_host(space, pattern_->wide_offsets);
  } else {
    const auto narrow = detail::to_host(space, pattern_->narrow_offsets);
    stored.offsets.assign(narrow.begin(), narrow.end());
  }
  if (pattern_->block_size == 1) return stored;

  HostCsr<T> plain{{0}, {}, {}};
  plain.columns.reserve(stored.values.size());
  plain.values.reserve(stored.values.size());
  const int b = pattern_->block_size;
  for (Index row = 0; row < map()->n_owned(); ++row) {
    for (auto block = stored.offsets[row / b]; block < stored.offsets[row / b + 1]; ++block) {
      for (int c = 0; c < b; ++c) {
        plain.columns.push_back(stored.columns[block] * b + c);
        plain.values.push_back(stored.values[(block * b + row % b) * b + c]);
      }
    }
    plain.offsets.push_back(static_cast<GlobalIndex>(plain.values.size()));
  }
  return plain;
}

template <class T>
void CsrMatrix<T>::fill(T value) {
  detail::fill(context().space(), values_, value);
}

template <class T>
void CsrMatrix<T>::apply(const Vector<T>& x, Vector<T>& y) const {
  detail::require_same_map(map(), x.map(), "the matrix and the vector that it multiplies");
  detail::require_same_map(map(), y.map(), "the matrix and the vector that takes its product");
  if (&x == &y) throw InputError("y = A x needs two different vectors; copy x first");
  if (!spmv_) spmv_ = std::make_shared<detail::Spmv<T>>(*pattern_, values_.data());
  spmv_->multiply(x.values(), y.values().data());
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

template class CsrMatrix<float>;
template class CsrMatrix<double>;

}  // namespace cementite
