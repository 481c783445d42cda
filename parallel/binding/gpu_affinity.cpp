// Reads a GPU's local CPUs from sysfs and binds with sched_setaffinity, so that hwloc is not
// needed.

#include "cementite/parallel/binding/gpu_affinity.hpp"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace cementite::detail {

std::set<int> parse_cpu_list(const std::string& list) {
  std::set<int> cpus;
  std::istringstream in(list);
  for (int first = 0; in >> first; in.ignore()) {
    int last = first;
    if (in.peek() == '-') in.ignore() >> last;
    for (int cpu = std::max(first, 0); cpu <= std::min(last, CPU_SETSIZE - 1); ++cpu) {
      cpus.insert(cpu);
    }
  }
  return cpus;
}

Binding choose_binding(const std::set<int>& allowed, const std::set<int>& near) {
  if (near.empty()) return {allowed, "locality unknown"};
  if (std::ranges::includes(allowed, near)) return {near, "bound near its GPU"};
  if (std::ranges::any_of(allowed, [&](int cpu) { return near.contains(cpu); })) {
    return {allowed, "bound by the launcher, near its GPU"};
  }
  return {allowed, "bound by the launcher, far from its GPU", true};
}

Binding bind_near(const std::string& pci_address) {
  std::string near;
  std::ifstream("/sys/bus/pci/devices/" + pci_address + "/local_cpulist") >> near;
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof mask, &mask) != 0) return choose_binding({}, {});
  std::set<int> allowed;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &mask)) allowed.insert(cpu);
  }
  Binding binding = choose_binding(allowed, parse_cpu_list(near));
  if (binding.cpus == allowed) return binding;
  CPU_ZERO(&mask);
  for (const int cpu : binding.cpus) CPU_SET(cpu, &mask);
  if (sched_setaffinity(0, sizeof mask, &mask) != 0) return {allowed, "not bound"};
  return binding;
}

}  // namespace cementite::detail
