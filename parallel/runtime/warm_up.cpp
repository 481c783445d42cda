// CUDA keeps a GPU's primary context once it is made, so the Context that follows finds it ready.

#include "cementite/parallel/runtime/warm_up.hpp"

#include <cstdlib>

#include "cementite/core/error.hpp"
#include "cementite/parallel/runtime/device.hpp"
#include "cementite/parallel/runtime/launcher.hpp"

namespace cementite::detail {

std::jthread warm_up_gpus(const Communicator& ranks, const RunOptions& options) {
  if (!Device::is_gpu) return {};
  std::vector<int> gpus = options.devices.empty() ? std::vector{0} : options.devices;
  // A launcher, a plan or Kokkos may choose another GPU, and a stray context would hold its memory.
  if (ranks.size() > 1 || least_launched_ranks() > 1) gpus.clear();
  for (const char* variable : {"CEMENTITE_PLAN", "KOKKOS_DEVICE_ID", "KOKKOS_VISIBLE_DEVICES",
                               "KOKKOS_MAP_DEVICE_ID_BY"}) {
    if (std::getenv(variable) != nullptr) gpus.clear();
  }
  return std::jthread([gpus] {
    try {
      const int count = Device::count();
      for (const int id : gpus) {
        if (id >= 0 && id < count) const Device started(id);
      }
    } catch (const Error&) {
      return;  // the context meets the same error, and reports it
    }
  });
}

}  // namespace cementite::detail
