#pragma once

// How a command starts and ends, on one rank or on many. This header needs no Kokkos.

#include <functional>
#include <optional>
#include <string>

#include "cementite/parallel/communicator.hpp"

namespace command {

/// Returns the exit status if nothing is left to do: 0 if `parse` returns false, and 2 if it
/// throws.
std::optional<int> parse_once(const std::function<bool()>& parse);

/// The `main` of a command that needs no Context.
int run_tool(const std::function<bool()>& parse,
             const std::function<void(const cementite::Communicator&)>& work);

/// To stdout, or else it throws.
void print(const std::string& report);

}  // namespace command
