// Computes the product with cuSPARSE for scalar CSR with 32-bit offsets on a GPU, and with the
// kernels of block_product.hpp otherwise.

#include "cementite/fem/linalg/products/spmv.hpp"

#include <map>
#include <mutex>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/cuda.hpp"
#include "cementite/core/error.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cusparse.h>
#endif

namespace cementite::detail {
namespace {

#ifdef KOKKOS_ENABLE_CUDA

void check(cusparseStatus_t status, const char* what) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  const std::string message =
      text("cuSPARSE failed to ", what, ": ", cusparseGetErrorString(status));
  if (status == CUSPARSE_STATUS_ALLOC_FAILED) throw MemoryError(message);
  throw Error(message);
}

// cuSPARSE handles are slow to create, so all matrices on a stream share one. The handle is
// destroyed with the last of those matrices, while CUDA is still initialized.
std::shared_ptr<cusparseContext> shared_handle(cudaStream_t stream) {
  static std::mutex mutex;
  static std::map<cudaStream_t, std::weak_ptr<cusparseContext>> handles;
  const std::lock_guard lock(mutex);
  auto handle = handles[stream].lock();
  if (!handle) {
    cusparseHandle_t made = nullptr;
    check(cusparseCreate(&made), "start");
    handle.reset(made, cusparseDestroy);
    check(cusparseSetStream(made, stream), "take the stream");
    handles[stream] = handle;
  }
  return handle;
}

#endif

}  // namespace

#ifdef KOKKOS_ENABLE_CUDA

template <class T>
class Spmv<T>::Cusparse {
 public:
  // cuSPARSE needs row offsets and column indices of the same integer type.
  static bool supports(const SparsityPattern& pattern) {
    return !pattern.wide() && pattern.block_size == 1 && pattern.nnz() > 0;
  }

  Cusparse(const SparsityPattern& pattern, const T* values, const T* x, T* y) {
    const IndexMap& map = *pattern.column_map();
    const ExecutionSpace& space = map.context().space();
    handle_ = shared_handle(space.cuda_stream());
    cusparseSpMatDescr_t matrix = nullptr;
    check(cusparseCreateCsr(&matrix, map.n_owned(), map.n_local(), pattern.nnz(),
                            pattern.narrow_offsets.data(), pattern.columns.data(),
                            const_cast<T*>(values), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_BASE_ZERO, type),
          "describe a matrix");
    matrix_.reset(matrix, cusparseDestroySpMat);
    x_ = describe(map.n_local(), x);
    y_ = describe(map.n_owned(), y);
    std::size_t bytes = 0;
    check(cusparseSpMV_bufferSize(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one_, matrix,
                                  x_.get(), &zero_, y_.get(), type, algorithm, &bytes),
          "size its buffer");
    buffer_ = allocate<char>(space, "Cementite::CsrMatrix::product_buffer",
                             max<GlobalIndex>(static_cast<GlobalIndex>(bytes), 1));
  }

  void multiply(const T* x, T* y) {
    check(cusparseDnVecSetValues(x_.get(), const_cast<T*>(x)), "take a vector");
    check(cusparseDnVecSetValues(y_.get(), y), "take a vector");
    check(cusparseSpMV(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one_, matrix_.get(),
                       x_.get(), &zero_, y_.get(), type, algorithm, buffer_.data()),
          "multiply");
  }

 private:
  static constexpr cudaDataType type = std::is_same_v<T, float> ? CUDA_R_32F : CUDA_R_64F;
  static constexpr cusparseSpMVAlg_t algorithm = CUSPARSE_SPMV_CSR_ALG2;  // deterministic

  static std::shared_ptr<cusparseDnVecDescr> describe(Index size, const T* values) {
    cusparseDnVecDescr_t vector = nullptr;
    check(cusparseCreateDnVec(&vector, size, const_cast<T*>(values), type), "describe a vector");
    return {vector, cusparseDestroyDnVec};
  }

  T one_ = 1;
  T zero_ = 0;
  std::shared_ptr<cusparseContext> handle_;
  DeviceArray<char> buffer_;  // cuSPARSE may keep state in it, so no other matrix shares it
  std::shared_ptr<cusparseSpMatDescr> matrix_;
  std::shared_ptr<cusparseDnVecDescr> x_, y_;
};

#else

template <class T>
class Spmv<T>::Cusparse {};

#endif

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
Spmv<T>::~Spmv() = default;

template <class T>
void Spmv<T>::multiply(const DeviceArray<T>& input, T* y) {
  const IndexMap& columns = *pattern_->column_map();
  const ExecutionSpace& space = columns.context().space();
  const Index n = columns.n_owned();
  if (pattern_->wider_map) copy_array(space, subarray(wider_x_, 0, n), subarray(input, 0, n));
  const DeviceArray<T>& x = pattern_->wider_map ? wider_x_ : input;
  const BlockRows<T> rows = rows_of(*pattern_, values_);
#ifdef KOKKOS_ENABLE_CUDA
  if (Cusparse::supports(*pattern_)) {
    // cuSPARSE cannot skip rows, so it computes all of them during the halo exchange. The rows on
    // the partition boundary are computed again once the ghosts have arrived.
    columns.begin_update(x);
    current_stream(space);
    if (!cusparse_) cusparse_ = std::make_unique<Cusparse>(*pattern_, values_, x.data(), y);
    cusparse_->multiply(x.data(), y);
    columns.end_update(x);
    return detail::multiply(space, boundary_rows_.of(rows), x.data(), Update<T>{y});
  }
#endif
  multiply_overlapped(columns, 1, boundary_rows_, rows, x, Update<T>{y});
}

template class Spmv<float>;
template class Spmv<double>;

}  // namespace cementite::detail
