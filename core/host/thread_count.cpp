#include "cementite/core/host/thread_count.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <fstream>

namespace cementite::detail {
namespace {

std::atomic<int> n_on_node = 1;
std::atomic<int> n_on_own_cpus = 1;

// A container that is limited by time, as with `docker run --cpus`, still sees all CPUs. The file
// holds the quota, or "max", and the period.
int cpu_quota() {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) return CPU_SETSIZE;
  return static_cast<int>(std::ceil(quota / period));
}

}  // namespace

void share_cpus(int processes_on_node, int processes_on_own_cpus) {
  n_on_node = processes_on_node;
  n_on_own_cpus = processes_on_own_cpus;
}

int share_of(int cpus) {
  static const int quota = cpu_quota();
  return std::max(1, std::min(cpus / n_on_own_cpus, quota / n_on_node));
}

int host_threads() {
  if (const char* chosen = std::getenv("OMP_NUM_THREADS")) {
    if (const long count = std::strtol(chosen, nullptr, 10); count > 0) {
      return static_cast<int>(std::min<long>(count, CPU_SETSIZE));
    }
  }
  cpu_set_t cpus;
  return share_of(sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1);
}

}  // namespace cementite::detail
