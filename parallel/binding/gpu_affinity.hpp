#pragma once

// Keeps a part on the cores that are near its GPU. This header needs no Kokkos.

#include <set>
#include <string>

namespace cementite::detail {

/// Reads a list such as "0-3,8", as Linux writes them. It is empty if the text is none.
std::set<int> parse_cpu_list(const std::string& list);

struct Binding {
  std::set<int> cpus;  ///< to run on
  std::string description;
  bool far = false;
};

/// A launcher's binding, which leaves out some of the near CPUs, is kept.
Binding choose_binding(const std::set<int>& allowed, const std::set<int>& near);

/// Binds the calling thread, and those that it starts later.
Binding bind_near(const std::string& pci_address);

}  // namespace cementite::detail
