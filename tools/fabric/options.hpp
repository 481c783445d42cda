#pragma once

// The command line of cementite-fabric, as plain data.

#include "cementite/parallel/fabric/cases.hpp"

namespace fabric {

struct Options {
  cementite::FabricOptions fabric;
  cementite::CaseOptions cases;
  std::vector<std::string> names;
  std::optional<std::uint64_t> key;
  std::optional<int> repeat;
  std::optional<double> duration;
  std::optional<std::string> csv_input, csv_output;
  std::string buffers = "reuse";
  bool json = false;
};

/// Returns nothing once it has answered --help, --version or --listTestcases.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace fabric
