#pragma once

// Works around a data race in Kokkos. At a kernel's first launch on each GPU, Kokkos caches the
// kernel's attributes in a table that has no lock. Logical devices launch from several threads, so
// a first launch must exclude all other launches of the same kernel.

#include "cementite/core/kokkos.hpp"

#ifdef KOKKOS_ENABLE_CUDA

#include <bitset>
#include <shared_mutex>

namespace cementite::detail {

/// The lock of one kernel, and the GPUs on which that kernel has been launched.
struct LaunchState {
  std::shared_mutex mutex;
  std::bitset<64> launched;  ///< [GPU]
};

/// Holds a kernel's lock: exclusively for the first launch on a GPU, and shared afterwards.
class LaunchGuard {
 public:
  LaunchGuard(LaunchState& state, const ExecutionSpace& space, GlobalIndex size);
  LaunchGuard(const LaunchGuard&) = delete;
  LaunchGuard& operator=(const LaunchGuard&) = delete;
  ~LaunchGuard();

 private:
  LaunchState& state_;
  bool first_;
};

}  // namespace cementite::detail

/// Guards the rest of the enclosing scope, which launches one Kokkos kernel over `size` items. A
/// launch of size 0 does not count as the first launch.
#define CEMENTITE_GUARD_LAUNCH(space, size)             \
  static ::cementite::detail::LaunchState launch_state; \
  const ::cementite::detail::LaunchGuard launch_guard(launch_state, space, size)

#else

#define CEMENTITE_GUARD_LAUNCH(space, size) static_cast<void>(0)

#endif
