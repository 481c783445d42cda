#pragma once

#include <optional>
#include <regex>
#include <string>

namespace benchmark {

struct Options {
  std::regex cases = {};  ///< searched for in "case/variant"
  double scale = 1;
  int repeats = 21;
  std::string json = {};   ///< a file, "-" for stdout, or empty for none
  std::string mesh = {};   ///< an option only if it has a default
  std::string parts = {};  ///< a folder of meshes; an option only if `mesh` is one

  /// The share of the squared error that is refined; an option only if it has a default.
  std::optional<double> fraction = std::nullopt;

  /// Set if the program is to end at once, as after --help.
  std::optional<int> exit_status = std::nullopt;
};

struct Program {
  std::string name, description;
  Options defaults;
};

Options parse_options(int argc, char** argv, const Program& program, const std::string& version);

/// Throws if `Options::json` cannot be written, and leaves an old file as it is.
void check_json_file(const std::string& json);
void write_json_file(const std::string& json, const std::string& text);

}  // namespace benchmark
