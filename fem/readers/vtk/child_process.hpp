#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

namespace cementite::detail {

struct ChildLimits {
  std::size_t cpu_seconds = 0;
  std::size_t more_bytes = 0;  ///< of address space
};

/// Runs `work` in a fork of this process, which prints nothing, and returns what it returns.
/// Nothing if it crashes, throws or passes a limit. It must not use Kokkos.
std::optional<std::string> run_in_child(const std::function<std::string()>& work,
                                        ChildLimits limits);

}  // namespace cementite::detail
