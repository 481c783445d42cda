#include <cementite/core/error.hpp>
#include <cementite/core/version.hpp>
#include <iostream>

#include "bench.hpp"
#include "options.hpp"

namespace benchmark {
namespace {

void run_all(const cementite::Context& context, const Options& options) {
  check_json_file(options.json);
  std::ostream& table = options.json == "-" ? std::cerr : std::cout;

  track_memory();
  Bench bench{context, options.scale, options.repeats, {}, {}};
  const Machine machine = measure_machine(bench);
  table << format_header(machine) << std::flush;
  std::vector<Measurement> results;
  std::string rows;
  bench.wanted = [&](const std::string& name, const std::string& variant) {
    rows += "\n  " + name + '/' + variant;
    return std::regex_search(name + '/' + variant, options.cases);
  };
  bench.report = [&](const Measurement& measurement) {
    results.push_back(measurement);
    table << format_row(machine, measurement) << std::flush;
  };
  for (const auto run :
       {run_trilinear, run_tetrahedra, run_high_order, run_elasticity, run_tabulated,
        run_edge_elements, run_carrying, run_hyperelasticity, run_matrix_free}) {
    run(bench);
  }
  if (results.empty()) throw cementite::InputError("--cases matches none of these rows:" + rows);

  write_json_file(options.json, format_json(machine, results));
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  const benchmark::Program program{
      "benchmark",
      "Checks and times assembly, set-up and matrix-free products on a distorted cube.",
      {.scale = cementite::on_gpu ? 1 : 0.4}};
  const auto options =
      benchmark::parse_options(argc, argv, program, std::string(cementite::library_version()));
  if (options.exit_status) return *options.exit_status;
  return cementite::run(argc, argv, [&](auto& context) { benchmark::run_all(context, options); });
}
