// The topology command: the stiffest way to place a given amount of material.

#include "design_loop.hpp"
#include "elasticity/loads.hpp"

namespace topology {
namespace {

using namespace cementite;

template <int Dim>
LoadCase load_body(command::Run& run, const elasticity::Options& body,
                   elasticity::Problem<Dim>& problem) {
  check_supports(run, body);
  auto f = add_forces(run, body, problem).value_or(allocate_vector(problem.dofs));
  add_facet_loads(problem, f);
  if (!body.body_forces.empty()) {
    add_body_force(problem, CellData<Vec<Dim>>(run.grid(), problem.body_force), f);
    run.note("the body force acts on void as it does on solid");
  }
  return {hold(run, body, problem.dofs), f};
}

void write_design(command::Run& run, const DofHandlerBase& dofs, const Design& design) {
  if (!run.wants_output() && !run.wants_picture()) return;
  run.begin_phase(command::Phase::output);
  VtuFile file(dofs);
  file.add_solution(design.u);
  file.add_cell_data("density", design.density);
  file.add_cell_sets();
  run.write(file);
  PictureOptions picture{.array = "density"};
  if (run.grid().dimension() == 3) picture.threshold = maximum(design.density) / 2;
  run.draw(file, picture);
}

/// The solver and the filter are freed before the output needs room.
template <int Dim>
Design find_design(command::Run& run, const Options& options, elasticity::Problem<Dim>& solid) {
  const LoadCase loads = options.beam
                             ? load_beam<Dim>(*options.beam, solid.dofs, options.body.common.upper)
                             : load_body(run, options.body, solid);
  const auto equilibrium = make_equilibrium(run, options, solid, loads);
  return optimize(run, options, {*equilibrium, stiffness_gradient(solid), loads.f});
}

template <int Dim>
void simulate(command::Run& run, const Options& options) {
  auto solid = elasticity::make_problem<Dim>(run, options.body, "displacement");
  const Design design = find_design(run, options, solid);
  write_design(run, solid.dofs, design);
  run.finish("design",
             {{"first_compliance", "first compliance", design.compliances.front()},
              {"compliance", "compliance", design.compliances.back()},
              {.key = "steps",
               .label = "steps",
               .value = static_cast<double>(design.compliances.size()),
               .is_count = true},
              {"change", "last change", design.change},
              {"volume_fraction", "volume fraction", design.volume_fraction}},
             design.seconds_per_step);
}

}  // namespace
}  // namespace topology

int main(int argc, char** argv) {
  std::optional<topology::Options> options;
  return command::run_command(
      argv,
      [&] {
        options = topology::parse_options(argc, argv);
        return options ? &options->body.common : nullptr;
      },
      [&](command::Run& run) {
        elasticity::check_dimension(options->body, run.grid());
        elasticity::find_sets(run, options->body);
        if (run.grid().dimension() == 2) {
          topology::simulate<2>(run, *options);
        } else {
          topology::simulate<3>(run, *options);
        }
      });
}
