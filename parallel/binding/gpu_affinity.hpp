#pragma once

// The default CPU binding without a placement plan, which keeps a part on the cores near its GPU.
// This header needs no Kokkos.

#include <set>
#include <string>

namespace cementite::detail {

/// Parses a Linux CPU list such as "0-3,8". Returns an empty set if the text is not such a list.
std::set<int> parse_cpu_list(const std::string& list);

struct Binding {
  std::set<int> cpus;  ///< the CPUs to run on
  std::string description;
  bool far = false;  ///< whether none of them is near the GPU
};

/// Narrows the `allowed` CPUs to those `near` the GPU. If some near CPUs are not allowed, the
/// launcher has bound the process, and that binding is kept.
Binding choose_binding(const std::set<int>& allowed, const std::set<int>& near);

/// Binds the calling thread, and the threads that it starts later, near the GPU at `pci_address`.
Binding bind_near(const std::string& pci_address);

}  // namespace cementite::detail
