#include "cementite/parallel/binding/shared_cpus.hpp"

#include <sched.h>

#include <algorithm>
#include <thread>

#include "cementite/core/host/thread_count.hpp"
#include "cementite/parallel/runtime/launcher.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {

void find_shared_cpus(const Communicator& ranks) {
  if (ranks.size() > 1 && ranks.network()->threads) return;  // logical devices take turns
  struct Affinity {
    cpu_set_t cpus;
    int node;
  };
  Affinity own{{}, ranks.size() > 1 ? ranks.network()->node : 0};
  sched_getaffinity(0, sizeof own.cpus, &own.cpus);
  int on_node = 0;
  int on_own_cpus = 0;
  for (Affinity& other : gather_to_all(ranks, std::vector<Affinity>{own})) {
    if (other.node != own.node) continue;
    ++on_node;
    CPU_AND(&other.cpus, &other.cpus, &own.cpus);
    if (CPU_COUNT(&other.cpus) > 0) ++on_own_cpus;
  }
  // The launcher's other processes are outside this communicator, so their masks are unknown.
  // Assume that all are spread evenly over the node.
  if (const int launched = launcher_local_size().value_or(1); launched > on_node) {
    const int all_cpus = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
    on_node = launched;
    on_own_cpus =
        std::max(on_own_cpus, (launched * CPU_COUNT(&own.cpus) + all_cpus - 1) / all_cpus);
  }
  share_cpus(on_node, std::max(on_own_cpus, 1));
}

}  // namespace cementite::detail
