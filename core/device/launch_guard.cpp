// Locking around Kokkos kernel launches; launch_guard.hpp gives the reason.

#include "cementite/core/device/launch_guard.hpp"

#ifdef KOKKOS_ENABLE_CUDA

namespace cementite::detail {

LaunchGuard::LaunchGuard(LaunchState& state, const ExecutionSpace& space, GlobalIndex size)
    : state_(state) {
  const auto gpu = static_cast<std::size_t>(space.cuda_device());
  state.mutex.lock_shared();
  first_ = !state.launched.test(gpu);
  if (!first_) return;
  state.mutex.unlock_shared();
  state.mutex.lock();
  if (size > 0) state.launched.set(gpu);  // Kokkos skips an empty reduction
}

LaunchGuard::~LaunchGuard() {
  if (first_) {
    state_.mutex.unlock();
  } else {
    state_.mutex.unlock_shared();
  }
}

}  // namespace cementite::detail

#endif
