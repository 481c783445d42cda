#pragma once

// Helpers for the sources that call the CUDA runtime without including Kokkos.

#include <cuda_runtime.h>

#include "cementite/core/error.hpp"

namespace cementite::detail {

/// Throws a GpuError unless `status` is cudaSuccess. Callers often expect and handle the failure,
/// so CUDA's last error is cleared. The next kernel launch would otherwise report it.
inline void check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw GpuError(text("CUDA failed in ", what, ": ", cudaGetErrorString(status)));
}

#ifdef __CUDACC__
/// Reads the GPU's global timer.
__device__ inline unsigned long long nanoseconds_now() {
  unsigned long long time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time)::"memory");
  return time;
}
#endif

}  // namespace cementite::detail
