#pragma once

#include "cementite/core/error.hpp"
#include "cementite/core/kokkos.hpp"

#ifdef KOKKOS_ENABLE_CUDA

namespace cementite::detail {

inline void check_cuda(cudaError_t status, const char* what) {
  if (status != cudaSuccess) {
    throw Error(text("CUDA failed in ", what, ": ", cudaGetErrorString(status)));
  }
}

}  // namespace cementite::detail

#endif
