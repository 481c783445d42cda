#pragma once

// Kokkos notes a kernel's attributes at its first launch on each GPU, in a table with no lock.
// Logical devices launch from several threads, so such a launch must be the kernel's only one.

#include "cementite/core/kokkos.hpp"

#ifdef KOKKOS_ENABLE_CUDA

#include <bitset>
#include <shared_mutex>

namespace cementite::detail {

struct LaunchRecord {
  std::shared_mutex mutex;
  std::bitset<64> launched;  ///< [GPU]
};

class LaunchGuard {
 public:
  LaunchGuard(LaunchRecord& record, const ExecutionSpace& space, GlobalIndex size);
  LaunchGuard(const LaunchGuard&) = delete;
  LaunchGuard& operator=(const LaunchGuard&) = delete;
  ~LaunchGuard();

 private:
  LaunchRecord& record_;
  bool first_;
};

}  // namespace cementite::detail

/// For the rest of a block that launches one Kokkos kernel, over `size` items.
#define CEMENTITE_GUARD_LAUNCH(space, size)               \
  static ::cementite::detail::LaunchRecord launch_record; \
  const ::cementite::detail::LaunchGuard launch_guard(launch_record, space, size)

#else

#define CEMENTITE_GUARD_LAUNCH(space, size) static_cast<void>(0)

#endif
