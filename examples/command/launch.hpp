#pragma once

// How a command reads its options and prints its report, on one rank or on many. This header needs
// no Kokkos.

#include <functional>
#include <optional>
#include <string>

#include "cementite/parallel/launch.hpp"

namespace command {

/// Returns the exit status if nothing is left to do: 0 if `parse` returns false, and 2 if it
/// throws.
std::optional<int> parse_once(const std::function<bool()>& parse);

/// To stdout, or else it throws.
void print(const std::string& report);

}  // namespace command
