// Hands a matrix to the kernels of block_product.hpp, with the ghosts that its columns need.

#include "cementite/fem/linalg/products/spmv.hpp"

#include "cementite/core/device/arrays.hpp"

namespace cementite::detail {
namespace {

template <class T>
BlockRows<T> rows_of(const SparsityPattern& pattern, const T* values) {
  return {
      pattern.view(),     pattern.n_block_rows(), static_cast<GlobalIndex>(pattern.columns.size()),
      pattern.block_size, pattern.block_size,     values};
}

}  // namespace

template <class T>
Spmv<T>::Spmv(const SparsityPattern& pattern, const T* values)
    : pattern_(&pattern),
      values_(values),
      boundary_rows_(find_partition_boundary_rows(*pattern.column_map(), pattern.view(),
                                                  pattern.n_block_rows(), pattern.n_block_rows())) {
  if (!pattern.wider_map) return;
  wider_x_ = allocate_filled<T>(pattern.map->context().space(), "Cementite::CsrMatrix::wider_x",
                                pattern.wider_map->n_local());
}

template <class T>
void Spmv<T>::multiply(const DeviceArray<T>& input, T* y) {
  const IndexMap& columns = *pattern_->column_map();
  const ExecutionSpace& space = columns.context().space();
  const Index n = columns.n_owned();
  if (pattern_->wider_map) copy_array(space, subarray(wider_x_, 0, n), subarray(input, 0, n));
  const DeviceArray<T>& x = pattern_->wider_map ? wider_x_ : input;
  const BlockRows<T> rows = rows_of(*pattern_, values_);
  multiply_overlapped(columns, 1, boundary_rows_, rows, x, Update<T>{y});
}

template class Spmv<float>;
template class Spmv<double>;

}  // namespace cementite::detail
