#pragma once

// Parallel loops over the rows of a ragged (CSR) array. On CUDA several lanes of a warp share a
// row, so that their reads are coalesced. On the host each row has one lane.

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/team.hpp"

namespace cementite::detail {

/// The group of `size` lanes that share a row, as seen by lane number `lane`. All lanes of the
/// group must call the member functions together.
struct RowLanes {
#ifdef KOKKOS_ENABLE_CUDA
  int lane;
  int size;
  unsigned mask;  ///< the group's lanes within the warp
#else
  static constexpr int lane = 0;
  static constexpr int size = 1;
#endif

  /// A butterfly all-reduce. With a commutative `join`, all lanes get bitwise the same result.
  template <class T, class Join>
  [[nodiscard]] CEMENTITE_INLINE T reduce(T value, [[maybe_unused]] const Join& join) const {
#ifdef __CUDA_ARCH__
    for (int step = size / 2; step > 0; step /= 2) {
      value = join(value, __shfl_xor_sync(mask, value, step));
    }
#endif
    return value;
  }

  template <class T>
  [[nodiscard]] CEMENTITE_INLINE T sum(T value) const {
    return reduce(value, [](T a, T b) { return a + b; });
  }

  template <class T>
  [[nodiscard]] CEMENTITE_INLINE T largest(T value) const {
    return reduce(value, [](T a, T b) { return max(a, b); });
  }

  CEMENTITE_INLINE void barrier() const {
#ifdef __CUDA_ARCH__
    __syncwarp(mask);
#endif
  }
};

/// The number of lanes for rows of `items` entries: the smallest power of 2 that leaves each lane
/// at most `share` entries, but no more than a warp.
inline int lanes_for(double items, double share = 4) {
  int lanes = 1;
  while (lanes < warp_size && items > share * lanes) lanes *= 2;
  return lanes;
}

#ifdef KOKKOS_ENABLE_CUDA

inline constexpr int lanes_per_block = 128;

template <class Body>
__global__ void __launch_bounds__(lanes_per_block)
    lanes_kernel(const Body body, GlobalIndex n_rows, int shift) {
  const GlobalIndex row = (GlobalIndex{blockIdx.x} * lanes_per_block + threadIdx.x) >> shift;
  const int size = 1 << shift;
  const int lane = static_cast<int>(threadIdx.x) & (size - 1);
  if (row >= n_rows) return;
  const unsigned mask = ~0U >> (warp_size - size) << (threadIdx.x % warp_size - lane);
  body(static_cast<Index>(row), RowLanes{lane, size, mask});
}

#else

template <class Body>
struct OneLane {
  Body body;

  void operator()(GlobalIndex row) const { body(static_cast<Index>(row), RowLanes{}); }
};

#endif

/// Calls `body(row, lanes)` for 0 <= row < n_rows. Each row gets `n_lanes` lanes, which must be a
/// power of 2 and at most a warp.
template <class Body>
void for_each_row(const ExecutionSpace& space, const char* label, GlobalIndex n_rows,
                  [[maybe_unused]] int n_lanes, const Body& body) {
  if (n_rows == 0) return;
#ifdef KOKKOS_ENABLE_CUDA
  const auto blocks =
      static_cast<unsigned>(ceil_div<GlobalIndex>(n_rows * n_lanes, lanes_per_block));
  Kokkos::Profiling::pushRegion(label);
  lanes_kernel<<<blocks, lanes_per_block, 0, current_stream(space)>>>(body, n_rows,
                                                                      __builtin_ctz(n_lanes));
  Kokkos::Profiling::popRegion();
  check_cuda(cudaGetLastError(), label);
#else
  static_assert(!on_gpu, "this GPU back end needs a launch of its own here");
  for_each(space, label, n_rows, OneLane<Body>{body});
#endif
}

}  // namespace cementite::detail
