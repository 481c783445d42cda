// The cavity command: the lowest resonances of a space with perfectly conducting walls.

#include "command/run.hpp"

namespace cavity {

using namespace cementite;

namespace {

struct Options {
  command::CommonOptions common;
  int count = 10;
};

std::optional<Options> parse_options(int argc, char** argv) {
  command::CommandLine line(
      "cavity", "Finds the smallest positive eigenvalues of curl curl E = lambda E.",
      "The whole boundary is a perfect conductor, on which E x n = 0. An eigenvalue is the square\n"
      "of a wave number, in the inverse of the mesh's unit of length.");
  declare_mesh_options(line, true);
  line.declare("Method", "--count", "N", "The number of eigenvalues (10)");
  declare_method_options(line, "1e-5");
  if (!line.parse(argc, argv)) return std::nullopt;
  Options options{read_common_options(line, true)};
  options.count = read_count(line, "--count", 1).value_or(options.count);
  return options;
}

template <int Dim>
void simulate(command::Run& run, const Options& options) {
  Grid<AnyCell<Dim>> grid(run.grid());
  std::string walls = "walls";  // not "boundary", which a file may give to only some of them
  while (grid.facet_sets().contains(walls) || grid.node_sets().contains(walls)) walls += '_';
  grid.add_facet_set(walls, run.sections().surface());
  const DofHandler dofs(grid, Field{"E", AnyNedelec{run.order()}});
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"E", walls, 0.0});
  auto K = allocate_matrix(dofs), M = K;
  run.note_system(K);

  run.begin_phase(command::Phase::assembly);
  const Assembler cells(dofs, run.strategy());
  cells.assemble(physics::CurlCurl{.reluctivity = 1, .mass = 0}, K);
  cells.assemble(physics::CurlCurl{.reluctivity = 0, .mass = 1}, M);

  run.begin_phase(command::Phase::solve);
  const Modes found = lowest_modes(constraints, K, M, options.count,
                                   run.mode_options(options.common.single_precision));
  run.note_modes(found);
  run.write_modes(dofs, found, {.array = "E_1"});
  run.finish("eigenvalues",
             {{"eigenvalues", "of curl curl", found.eigenvalues.back(), found.eigenvalues}});
}

}  // namespace
}  // namespace cavity

int main(int argc, char** argv) {
  std::optional<cavity::Options> options;
  return command::run_command(
      argv,
      [&] {
        options = cavity::parse_options(argc, argv);
        return options ? &options->common : nullptr;
      },
      [&](command::Run& run) {
        if (run.sections().axisymmetric()) {
          throw cementite::InputError(
              "the deck is axisymmetric, but a cavity needs a plane or a 3D mesh");
        }
        if (run.grid().cell_dimension() == 1) {
          throw cementite::InputError(
              "the mesh has lines, but a cavity needs a plane or a 3D mesh");
        }
        if (run.grid().dimension() == 2) {
          cavity::simulate<2>(run, *options);
        } else {
          cavity::simulate<3>(run, *options);
        }
      });
}
