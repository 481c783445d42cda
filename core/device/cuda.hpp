#pragma once

// Helpers for code that calls the CUDA runtime directly on a Kokkos execution space.

#include "cementite/core/error.hpp"
#include "cementite/core/kokkos.hpp"

#ifdef KOKKOS_ENABLE_CUDA

namespace cementite::detail {

/// Throws a GpuError that names `what`, unless `status` is cudaSuccess.
inline void check_cuda(cudaError_t status, const char* what) {
  if (status != cudaSuccess) {
    throw GpuError(text("CUDA failed in ", what, ": ", cudaGetErrorString(status)));
  }
}

/// Returns the stream of `space`, and makes its GPU the current device. Kokkos may leave any GPU
/// current, so each direct CUDA call must get its stream from here.
inline cudaStream_t current_stream(const ExecutionSpace& space) {
  check_cuda(cudaSetDevice(space.cuda_device()), "choosing the GPU");
  return space.cuda_stream();
}

}  // namespace cementite::detail

#endif
