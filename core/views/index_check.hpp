#pragma once

// Bounds checks for the indices that a user's routine passes, active unless NDEBUG is defined.
// Types have the same layout with and without the checks, so a debug driver can link to a release
// library.

#include <cstdio>
#include <cstdlib>

#include "cementite/core/kokkos.hpp"

#ifdef NDEBUG
#define CEMENTITE_CHECK_INDEX(what, index, size) static_cast<void>(0)
#else
#define CEMENTITE_CHECK_INDEX(what, index, size) \
  ((index) >= 0 && (index) < (size) ? void()     \
                                    : ::cementite::detail::stop_at_index(what, index, size))
#endif

namespace cementite::detail {

/// The size of a view that was made from a bare pointer.
inline constexpr Index unknown_size = INT32_MAX;

#ifdef __CUDACC__
/// False in every kernel that is really launched, though the compiler cannot know that. The kernels
/// of the dependence analysis run the routine only where this is true. There the compiler removes
/// the bounds checks, which would otherwise count as side effects of the routine.
__device__ __forceinline__ bool in_dependence_kernel() { return gridDim.z == 0xffff; }
#endif

/// Reports an index that is out of range, and aborts. A kernel cannot throw, and an abort or a trap
/// lets a debugger stop at the faulty access.
KOKKOS_INLINE_FUNCTION void stop_at_index(const char* what, long long index, long long size) {
#ifdef __CUDA_ARCH__
  if (in_dependence_kernel()) return;
  printf("error: the index %lld is outside %s, whose size is %lld\n", index, what, size);
  __trap();
#else
  std::fprintf(stderr, "error: the index %lld is outside %s, whose size is %lld\n", index, what,
               size);
  std::abort();
#endif
}

}  // namespace cementite::detail
