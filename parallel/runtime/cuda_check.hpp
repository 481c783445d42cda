#pragma once

// For the sources that call CUDA past Kokkos.

#include <cuda_runtime.h>

#include "cementite/core/error.hpp"

namespace cementite::detail {

/// A failure here is often expected, and must not be left for the next launch to find.
inline void check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw GpuError(text("CUDA failed in ", what, ": ", cudaGetErrorString(status)));
}

#ifdef __CUDACC__
__device__ inline unsigned long long nanoseconds_now() {
  unsigned long long time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time)::"memory");
  return time;
}
#endif

}  // namespace cementite::detail
