#include "options.hpp"

#include <CLI/CLI.hpp>
#include <cementite/core/error.hpp>
#include <fstream>
#include <iostream>

namespace benchmark {

Options parse_options(int argc, char** argv, const Program& program, const std::string& version) {
  Options options = program.defaults;
  std::string cases;
  CLI::App app(program.description, program.name);
  app.set_version_flag("--version", program.name + " (Cementite) " + version);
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
  if (!options.mesh.empty()) {
    app.add_option("--mesh", options.mesh, "The heat sink's mesh")->type_name("FILE");
    app.add_option("--parts", options.parts, "A folder with bracket.msh, plate.msh and mount.msh")
        ->type_name("FOLDER");
  }
  if (options.fraction) {
    app.add_option("--fraction", *options.fraction, "The share of the squared error to refine")
        ->check(CLI::Range(0.01, 1.0))
        ->capture_default_str();
  }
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

void check_json_file(const std::string& json) {
  if (!json.empty() && json != "-" && !std::ofstream(json, std::ios::app)) {
    throw cementite::InputError("cannot write '" + json + "'");
  }
}

void write_json_file(const std::string& json, const std::string& text) {
  if (json == "-") {
    std::cout << text;
  } else if (!json.empty() && !(std::ofstream(json) << text << std::flush)) {
    throw cementite::Error("cannot write '" + json + "'");
  }
}

}  // namespace benchmark
