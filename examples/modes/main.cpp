// The modes command: the lowest frequencies and shapes in which an elastic body vibrates.

#include <numbers>

#include "elasticity/body.hpp"

namespace modes {

using namespace cementite;

namespace {

struct Options {
  elasticity::Options body;
  command::CellValues density;
  std::optional<int> count;
  std::optional<double> near;  // a frequency
};

std::optional<double> read_frequency(const command::CommandLine& line) {
  const auto near = line.last("--near");
  if (!near) return std::nullopt;
  const auto frequency = near->number<double>(near->value);
  if (frequency < 0) near->reject("a frequency is 0 or more");
  return frequency;
}

std::optional<Options> parse_options(int argc, char** argv) {
  command::CommandLine line(
      "modes", "Finds the lowest vibration modes of a linear elastic body.",
      "With no support the body is free, and its first modes are rigid motions.\n"
      "Single precision applies to the multigrid cycle alone.");
  declare_mesh_options(line);
  elasticity::declare_body(line);
  line.declare(elasticity::material_group, "--density", "[SET=]RHO",
               "Mass per volume, on all cells or a cell set (the deck's, or 1)");
  line.declare("Method", "--count", "N", "The number of modes (10)");
  line.declare("Method", "--near", "F",
               "Find the modes next to this frequency, and not the lowest");
  declare_method_options(line, "1e-5");
  if (!line.parse(argc, argv)) return std::nullopt;
  return Options{elasticity::read_body(line),
                 read_cell_values(line, "--density", 1, command::positive),
                 read_count(line, "--count", 1), read_frequency(line)};
}

template <int Dim>
Modes vibrate(command::Run& run, const Options& options, const elasticity::Problem<Dim>& problem) {
  const ConstraintHandler constraints = hold(run, options.body, problem.dofs);
  const CellData<double> density = run.sections().material(options.density, &DeckSection::density);
  auto K = allocate_block_matrix(problem.dofs, constraints);
  auto M = allocate_block_matrix(problem.dofs, constraints);
  auto no_load = allocate_vector(problem.dofs);
  run.note_system(K);

  run.begin_phase(command::Phase::assembly);
  assemble(problem, K, no_load);
  Assembler(problem.dofs, problem.strategy).assemble(physics::Mass{density, problem.depths}, M);

  run.begin_phase(command::Phase::solve);
  const GlobalIndex n_free = problem.dofs.ndofs() - constraints.n_constrained();
  const int count =
      options.count.value_or(static_cast<int>(std::clamp<GlobalIndex>(n_free, 1, 10)));
  const ModeOptions method = run.mode_options(options.body.common.single_precision);
  Modes found =
      options.near ? nearest_modes(constraints, K, M,
                                   std::pow(2 * std::numbers::pi * *options.near, 2), count, method)
                   : lowest_modes(constraints, K, M, count, method);
  run.note_modes(found);
  return found;
}

template <int Dim>
void simulate(command::Run& run, const Options& options) {
  const auto problem = elasticity::make_problem<Dim>(run, options.body, "mode");
  if (run.sections().axisymmetric()) run.note("these are the axisymmetric modes alone");
  const Modes found = vibrate(run, options, problem);
  run.write_modes(problem.dofs, found, {.array = "mode_1", .warp = "mode_1"});
  std::vector<double> frequencies = found.eigenvalues;
  for (double& value : frequencies)
    value = std::sqrt(std::max(value, 0.0)) / (2 * std::numbers::pi);
  run.finish("frequencies", {{"frequencies", "in Hz", frequencies.back(), frequencies}});
}

}  // namespace
}  // namespace modes

int main(int argc, char** argv) {
  std::optional<modes::Options> options;
  return command::run_command(
      argv,
      [&] {
        options = modes::parse_options(argc, argv);
        if (options) options->body.common.reading.analysis = command::Analysis::vibration;
        return options ? &options->body.common : nullptr;
      },
      [&](command::Run& run) {
        elasticity::check_dimension(options->body, run.grid());
        elasticity::find_sets(run, options->body);
        if (run.grid().dimension() == 2) {
          modes::simulate<2>(run, *options);
        } else {
          modes::simulate<3>(run, *options);
        }
      });
}
