#pragma once

// Device memory and streams for your own kernels. With several GPUs, neither Kokkos nor CUDA knows
// which GPU belongs to a part, so these functions take it from the context.

#include <string>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/cuda.hpp"
#include "cementite/parallel/context.hpp"

namespace cementite {

/// Allocates `size` zeros on the context's device. Throws a MemoryError if they do not fit.
template <class T>
DeviceArray<T> allocate_array(const Context& context, const std::string& label, GlobalIndex size) {
  return detail::allocate_filled<T>(context.space(), label, size);
}

#ifdef KOKKOS_ENABLE_CUDA
/// Returns the context's stream, and makes its GPU the current device. Call this for each launch,
/// since Kokkos makes the first GPU current whenever it frees an array.
inline cudaStream_t cuda_stream(const Context& context) {
  return detail::current_stream(context.space());
}
#endif

/// The bytes of device arrays that this part has copied to the host so far, without the results of
/// reductions and the messages between parts. A CPU build counts the same copies as a GPU build.
inline GlobalIndex bytes_copied_to_host() { return detail::bytes_to_host; }

}  // namespace cementite
