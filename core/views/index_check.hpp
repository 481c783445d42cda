#pragma once

// Checks of the indices that a routine gives. Types have the same layout with and without them, so
// a debug driver may link to a release library.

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
/// False in every kernel that is launched. The kernel that asks the compiler what a routine depends
/// on runs the routine only where this is true, so that checks do not count as side effects.
__device__ __forceinline__ bool in_dependence_kernel() { return gridDim.z == 0xffff; }
#endif

/// A kernel cannot throw, and a debugger stops at the culprit this way.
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
