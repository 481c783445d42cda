#include "options.hpp"

#include <CLI/CLI.hpp>
#include <iostream>

namespace benchmark {

Options parse_options(int argc, char** argv, bool on_gpu, const std::string& version) {
  Options options;
  options.scale = on_gpu ? 1 : 0.4;
  std::string cases;
  CLI::App app("Checks and times assembly, set-up and matrix-free products on a distorted cube.",
               "benchmark");
  app.set_version_flag("--version", "benchmark (Cementite) " + version);
  app.add_option("--cases", cases, "Run only the rows whose \"case/variant\" has a match")
      ->type_name("REGEX");
  app.add_option("--scale", options.scale, "Multiply the cells per direction")
      ->check(CLI::Range(0.01, 10.0))
      ->capture_default_str();
  app.add_option("--repeats", options.repeats, "Timed runs of each row; slow rows take fewer")
      ->check(CLI::Range(1, 100000))
      ->capture_default_str();
  app.add_option("--json", options.json, "Also write the results as JSON; - is stdout")
      ->type_name("FILE");
  try {
    app.parse(argc, argv);
    options.cases = std::regex(cases);
  } catch (const CLI::ParseError& error) {
    options.exit_status = app.exit(error) == 0 ? 0 : 2;
  } catch (const std::regex_error& error) {
    std::cerr << "--cases: '" << cases << "' is no regular expression: " << error.what() << '\n';
    options.exit_status = 2;
  }
  return options;
}

}  // namespace benchmark
