#pragma once

#include <optional>
#include <regex>
#include <string>

namespace benchmark {

struct Options {
  std::regex cases;  ///< searched for in "case/variant"
  double scale = 1;
  int repeats = 21;
  std::string json;  ///< a file; empty for none

  /// Set if the program is to end at once, as after --help.
  std::optional<int> exit_status;
};

Options parse_options(int argc, char** argv, bool on_gpu, const std::string& version);

}  // namespace benchmark
