// The GPU and CPU kernels of the block sparse matrix-vector product.

#include "cementite/fem/linalg/products/block_product.hpp"

#include "cementite/core/device/lanes.hpp"

#if defined(__x86_64__) && !defined(KOKKOS_ENABLE_CUDA)
#define CEMENTITE_AVX2_PRODUCT
#include <immintrin.h>
#endif

namespace cementite::detail {
namespace {

// H and W are the height and width of a block, or 0 if these are known only at run time.
template <class T, class Stored, int H, int W>
struct Product {
  BlockRows<Stored> A;
  const T* x;
  Update<T> update;

  [[nodiscard]] CEMENTITE_INLINE int height() const { return H > 0 ? H : A.height; }
  [[nodiscard]] CEMENTITE_INLINE int width() const { return W > 0 ? W : A.width; }

  // Returns the dot product of row r of a block with the entries of x in block column `column`.
  [[nodiscard]] CEMENTITE_INLINE T block_row(GlobalIndex block, int r, GlobalIndex column) const {
    const Stored* entries = A.values + (block * height() + r) * width();
    T sum = entries[0] * x[column * width()];
    for (int c = 1; c < width(); ++c) sum += entries[c] * x[column * width() + c];
    return sum;
  }

  // One thread computes a whole block row if the block size is a template argument, and one scalar
  // row otherwise.
  KOKKOS_FUNCTION void operator()(GlobalIndex item) const {
    constexpr int count = H > 0 ? H : 1;
    auto row = static_cast<Index>(H > 0 ? item : item / height());
    if (A.list != nullptr) row = A.list[row];
    if (A.skipped != nullptr && A.skipped[row] != 0) return;
    const auto first = static_cast<int>(H > 0 ? 0 : item % height());
    const GlobalIndex end = A.pattern.offset(row + 1);
    T sums[count] = {};
    for (GlobalIndex block = A.pattern.offset(row); block < end; ++block) {
      CEMENTITE_UNROLL
      for (int r = 0; r < count; ++r) {
        sums[r] += block_row(block, first + r, A.pattern.columns[block]);
      }
    }
    for (int r = 0; r < count; ++r) {
      const GlobalIndex i = GlobalIndex{row} * height() + first + r;
      update.store(i, update.line(i, x), static_cast<T>(A.unit * sums[r]));
    }
  }

#ifdef KOKKOS_ENABLE_CUDA

  // Several lanes share a block row. They form groups of height() lanes: each group takes every
  // n_groups-th block, and each lane one row r of those blocks. Shuffles then add up the groups.
  // Lanes without a row take part too, because a shuffle over the full warp is the fastest.
  __device__ void operator()(Index row, const RowLanes& lanes) const {
    constexpr int batch = W == 1 ? 4 : 2;  // loads in flight
    const int n_groups = lanes.size / height();
    const int group = lanes.lane / height();
    const int r = lanes.lane % height();
    bool active = row < A.n_rows && group < n_groups;
    if (A.list != nullptr && active) row = A.list[row];
    if (A.skipped != nullptr && active) active = A.skipped[row] == 0;
    const GlobalIndex i = GlobalIndex{row} * height() + r;
    const GlobalIndex first = active ? A.pattern.offset(row) : 0;
    const auto length = static_cast<int>(active ? A.pattern.offset(row + 1) - first : 0);
    typename Update<T>::Line line{};
    if (active && group == 0) line = update.line(i, x);
    T sum = 0;
    for (int k = group; k < length; k += batch * n_groups) {
      // Past the end of the row a lane reloads block k and discards the term, which avoids a branch
      // before each load.
      int at[batch];
      Index columns[batch];
      CEMENTITE_UNROLL
      for (int n = 0; n < batch; ++n) {
        at[n] = k + n * n_groups < length ? k + n * n_groups : k;
        columns[n] = A.pattern.columns[first + at[n]];
      }
      CEMENTITE_UNROLL
      for (int n = 0; n < batch; ++n) {
        const T term = block_row(first + at[n], r, columns[n]);
        sum += n == 0 || at[n] != k ? term : T{0};
      }
    }
    for (int step = 1; step < n_groups; step *= 2) {
      const T other = __shfl_down_sync(~0U, sum, step * height());
      if (group + step < n_groups) sum += other;
    }
    if (active && group == 0) update.store(i, line, static_cast<T>(A.unit * sum));
  }
#endif
};

#ifndef KOKKOS_ENABLE_CUDA

// The CPU kernel for scalar CSR. A thread first sums a run of rows and then updates them, which
// keeps both loops tight.
template <class T, class Stored>
struct RunOfRows {
  static constexpr Index length = 128;
  BlockRows<Stored> A;
  const T* x;
  Update<T> update;

  void operator()(Index run) const {
    const Index first = run * length;
    const Index count = min(Index{length}, A.n_rows - first);
    const Stored* values = A.values;
    const Index* columns = A.pattern.columns;
    const auto term = [&](GlobalIndex at) -> T { return values[at] * x[columns[at]]; };
    T sums[length];
    GlobalIndex at = A.pattern.offset(first);
    for (Index k = 0; k < count; ++k) {
      const GlobalIndex end = A.pattern.offset(first + k + 1);
      T sum = 0;
      for (; at + 3 <= end; at += 3) sum += term(at) + term(at + 1) + term(at + 2);
      for (; at < end; ++at) sum += term(at);
      sums[k] = sum;
    }
    for (Index k = 0, i = first; k < count; ++k, ++i) {
      if (A.skipped != nullptr && A.skipped[i] != 0) continue;
      update.store(i, update.line(i, x), static_cast<T>(A.unit * sums[k]));
    }
  }
};
#endif

#ifdef CEMENTITE_AVX2_PRODUCT

// The CPU kernel for 3 x 3 blocks and vectors in double. Without AVX2, converting entries from
// float takes as long as the smaller matrix saves.
template <class Stored>
struct SolidRows {
  BlockRows<Stored> A;
  const double* x;
  Update<double> update;

  // NOLINTBEGIN(portability-simd-intrinsics): Product is the portable form
  __attribute__((target("avx2,fma"))) void operator()(Index row) const {
    if (A.skipped != nullptr && A.skipped[row] != 0) return;
    const __m256i three_doubles = _mm256_setr_epi64x(-1, -1, -1, 0);
    __m256d sums[3] = {};
    const GlobalIndex end = A.pattern.offset(row + 1);
    for (GlobalIndex block = A.pattern.offset(row); block < end; ++block) {
      const Stored* entries = A.values + 9 * block;
      const __m256d column =
          _mm256_maskload_pd(x + GlobalIndex{3} * A.pattern.columns[block], three_doubles);
      // The last row is loaded one entry early and shifted, so that no load passes the block's end.
      const __m256d rows[3] = {load(entries), load(entries + 3),
                               _mm256_permute4x64_pd(load(entries + 5), _MM_SHUFFLE(0, 3, 2, 1))};
      for (int r = 0; r < 3; ++r) sums[r] = _mm256_fmadd_pd(rows[r], column, sums[r]);
    }
    for (int r = 0; r < 3; ++r) {
      const GlobalIndex i = GlobalIndex{3} * row + r;
      update.store(i, update.line(i, x), A.unit * (sums[r][0] + sums[r][1] + sums[r][2]));
    }
  }

  __attribute__((target("avx2"))) static __m256d load(const double* four) {
    return _mm256_loadu_pd(four);
  }
  __attribute__((target("avx2"))) static __m256d load(const float* four) {
    return _mm256_cvtps_pd(_mm_loadu_ps(four));
  }
  // NOLINTEND(portability-simd-intrinsics)
};
#endif

// Launches the kernel for H x W blocks. Returns false, without launching, if A has other blocks.
template <int H, int W, class T, class Stored>
bool launch(const ExecutionSpace& space, const BlockRows<Stored>& A, const T* x,
            const Update<T>& update) {
  if (H > 0 && (A.height != H || A.width != W)) return false;
  const char* label = "Cementite::multiply";
  const Product<T, Stored, H, W> product{A, x, update};
#ifdef KOKKOS_ENABLE_CUDA
  if (A.height <= warp_size) {
    const double length = static_cast<double>(A.n_blocks) / A.n_rows;
    // If there are too few rows to fill the GPU, each gets a whole warp, since some rows may be far
    // longer than the average.
    const int lanes = A.n_rows < 16384 ? warp_size
                                       : max(lanes_for(length * A.height, A.width == 1 ? 4 : 8),
                                             lanes_for(A.height, 1));
    for_each_row(space, label, ceil_div<GlobalIndex>(A.n_rows, warp_size) * warp_size, lanes,
                 product);
    return true;
  }
#else
  if (H == 1 && A.list == nullptr) {
    using Run = RunOfRows<T, Stored>;
    for_each(space, label, ceil_div(A.n_rows, Run::length), Run{A, x, update});
    return true;
  }
#endif
#ifdef CEMENTITE_AVX2_PRODUCT
  if constexpr (H == 3 && W == 3 && std::is_same_v<T, double>) {
    if (A.list == nullptr && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
      for_each(space, label, A.n_rows, SolidRows<Stored>{A, x, update});
      return true;
    }
  }
#endif
  for_each(space, label, GlobalIndex{A.n_rows} * (H > 0 ? 1 : A.height), product);
  return true;
}

}  // namespace

PartitionBoundaryRows find_partition_boundary_rows(const IndexMap& columns,
                                                   const SparsityView& pattern, Index n_rows,
                                                   Index n_owned_columns) {
  if (columns.n_ghosts() == 0) return {};
  const ExecutionSpace& space = columns.context().space();
  const char* label = "Cementite::partition_boundary_rows";
  const auto marks = allocate_filled<Index>(space, label, n_rows + 1);
  const auto flags = allocate<std::uint8_t>(space, label, n_rows);
  for_each(
      space, label, n_rows, KOKKOS_LAMBDA(Index row) {
        const GlobalIndex end = pattern.offset(row + 1);
        flags(row) =
            end > pattern.offset(row) && pattern.columns[end - 1] >= n_owned_columns ? 1 : 0;
        marks(row) = flags(row);
      });
  return {list_marked(space, marks), flags};
}

template <class T, class Stored>
void multiply(const ExecutionSpace& space, const BlockRows<Stored>& A, const T* x,
              const Update<T>& update) {
  if (A.n_rows == 0) return;
  // Specialize for scalars, and for the block sizes that multigrid produces in elasticity.
  (void)(launch<1, 1>(space, A, x, update) || launch<2, 2>(space, A, x, update) ||
         launch<3, 3>(space, A, x, update) || launch<3, 6>(space, A, x, update) ||
         launch<6, 3>(space, A, x, update) || launch<6, 6>(space, A, x, update) ||
         launch<0, 0>(space, A, x, update));
}

template void multiply(const ExecutionSpace&, const BlockRows<float>&, const float*,
                       const Update<float>&);
template void multiply(const ExecutionSpace&, const BlockRows<float>&, const double*,
                       const Update<double>&);
template void multiply(const ExecutionSpace&, const BlockRows<double>&, const double*,
                       const Update<double>&);

}  // namespace cementite::detail
