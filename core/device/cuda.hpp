#pragma once

#include "cementite/core/error.hpp"
#include "cementite/core/kokkos.hpp"

#ifdef KOKKOS_ENABLE_CUDA

namespace cementite::detail {

inline void check_cuda(cudaError_t status, const char* what) {
  if (status != cudaSuccess) {
    throw GpuError(text("CUDA failed in ", what, ": ", cudaGetErrorString(status)));
  }
}

/// For calls that go past Kokkos, which leaves any GPU the current one: makes it the stream's.
inline cudaStream_t current_stream(const ExecutionSpace& space) {
  check_cuda(cudaSetDevice(space.cuda_device()), "choosing the GPU");
  return space.cuda_stream();
}

}  // namespace cementite::detail

#endif
