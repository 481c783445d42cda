#pragma once

// The command line of `deck`. This header needs no Kokkos.

#include <filesystem>
#include <optional>
#include <string>

#include "cementite/parallel/transport.hpp"

namespace deck {

struct Options {
  std::filesystem::path input;
  std::string job;  ///< the name of the output files, in the current directory
  bool paraview = true;
  cementite::RunOptions parts;
};

/// Returns nothing once it has answered --help or --version.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace deck
