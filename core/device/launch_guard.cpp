#include "cementite/core/device/launch_guard.hpp"

#ifdef KOKKOS_ENABLE_CUDA

namespace cementite::detail {

LaunchGuard::LaunchGuard(LaunchRecord& record, const ExecutionSpace& space, GlobalIndex size)
    : record_(record) {
  const auto gpu = static_cast<std::size_t>(space.cuda_device());
  record.mutex.lock_shared();
  first_ = !record.launched.test(gpu);
  if (!first_) return;
  record.mutex.unlock_shared();
  record.mutex.lock();
  if (size > 0) record.launched.set(gpu);  // Kokkos skips an empty reduction
}

LaunchGuard::~LaunchGuard() {
  if (first_) {
    record_.mutex.unlock();
  } else {
    record_.mutex.unlock_shared();
  }
}

}  // namespace cementite::detail

#endif
