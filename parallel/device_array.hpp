#pragma once

// For kernels of your own. Among several GPUs, neither Kokkos nor CUDA knows which is a part's.

#include <string>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/cuda.hpp"
#include "cementite/parallel/context.hpp"

namespace cementite {

/// An array of zeros on the context's device.
template <class T>
DeviceArray<T> allocate_array(const Context& context, const std::string& label, GlobalIndex size) {
  return detail::allocate_filled<T>(context.space(), label, size);
}

#ifdef KOKKOS_ENABLE_CUDA
/// The context's stream, with its GPU made the current one. Call it for each launch, since Kokkos
/// makes the first GPU current whenever it frees an array.
inline cudaStream_t cuda_stream(const Context& context) {
  return detail::current_stream(context.space());
}
#endif

}  // namespace cementite
