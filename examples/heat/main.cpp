// The heat command: conduction, steady or in time, on a generated box or on a mesh from a file.

#include "command/dispatch.hpp"
#include "command/run.hpp"
#include "kernels.hpp"
#include "options.hpp"

namespace heat {
namespace {

using namespace cementite;
using command::Run;

// Looks up the facet sets before any costly work, and refuses a problem whose solution is
// known only up to a constant, unless that is declared.
void check_boundary(Run& run, const Options& options) {
  for (const FixedTemperature& fixed : options.fixed) run.require_set(fixed.set);
  bool anchored = options.stepping || !options.fixed.empty();
  for (const Exchange& exchange : options.exchanges) {
    run.require_set(exchange.set);
    if (run.grid().count(run.grid().facet_set(exchange.set)) > 0 && exchange.transfer > 0)
      anchored = true;
  }
  if (anchored && options.common.has_null_space()) {
    throw InputError(
        "--null-space is for a steady problem in which nothing fixes the temperature; leave it "
        "out, or else --dirichlet, --convection and --dt");
  }
  if (anchored || options.common.has_null_space()) return;
  throw InputError(
      "no boundary condition fixes the temperature, so the problem is singular; add --dirichlet "
      "SET=V, or --convection SET=H,T with H > 0 (" +
      run.describe_sets() + "); if sources and fluxes balance, --null-space picks one solution");
}

DofHandlerBase number_dofs(const Run& run) {
  const Field temperature{"temperature", run.interpolation<1>()};
  const GridBase& grid = run.grid();
  if (grid.dimension() == 1) return command::AnyDofs<1>(Grid<AnyCell<1>>(grid), temperature);
  if (grid.dimension() == 2) return command::AnyDofs<2>(Grid<AnyCell<2>>(grid), temperature);
  return command::AnyDofs<3>(Grid<AnyCell<3>>(grid), temperature);
}

void write(Run& run, const Problem& problem, const Vector<double>& u, double time = 0) {
  VtuFile file(problem.dofs);
  file.add_solution(u);
  file.add_cell_data("heat_flux", heat_flux(problem, u), 3);
  file.add_cell_sets();
  run.write(file, time);
  run.end_phase("output");
}

template <class T>
void step_in_time(Run& run, const Problem& problem, const Stepping& stepping,
                  const ConstraintHandler& constraints, const CsrMatrix<T>& K, const Vector<T>& f,
                  Vector<T>& u) {
  CsrMatrix<T> M(K.pattern());
  add_storage(problem, run.cell_data(stepping.capacity), M);
  run.note_system(K);
  run.end_phase("assembly");

  u.fill(static_cast<T>(stepping.initial));
  ThetaMethod method(constraints, M, K, f, u, {stepping.theta, run.solver_options()});
  const auto save = [&](int step, const Vector<T>& state) {
    if (!run.wants_output() || (step % stepping.output_every != 0 && step < stepping.steps)) return;
    write(run, problem, command::in_double(state), step * stepping.dt);
  };
  // The first state waits for the first step, so that a problem that cannot be solved leaves no
  // file.
  const Vector<T> first = u;
  if (stepping.steps == 0) save(0, first);
  for (int done = 0; done < stepping.steps; ++done) {
    run.note_solve(method.step(stepping.dt));
    run.end_phase("solve");
    if (done == 0) save(0, first);
    save(done + 1, u);
    run.note_step(done + 1, stepping.steps);
  }
}

template <class T>
void simulate(const Context& context, const Options& options) {
  Run run(context, options.common, options.stepping.has_value());
  check_boundary(run, options);
  const Problem problem{number_dofs(run), run.strategy(), run.cell_data(options.conductivity),
                        run.cell_data(options.source), options.exchanges};
  ConstraintHandler constraints(problem.dofs);
  for (const auto& [set, value] : options.fixed) {
    run.check_held_set(set);
    constraints.add(Dirichlet{"temperature", {set}, value});
  }
  auto K = allocate_matrix<T>(problem.dofs, constraints);
  auto f = allocate_vector<T>(problem.dofs);
  auto solution = allocate_vector<T>(problem.dofs);
  run.end_phase("setup");

  assemble(problem, K, f);
  if (options.stepping) {
    step_in_time(run, problem, *options.stepping, constraints, K, f, solution);
  } else {
    apply(constraints, K, f);
    run.end_phase("assembly");
    run.solve(K, f, solution);
    run.end_phase("solve");
  }

  const Vector<double>& u = command::in_double(solution);
  if (run.wants_output() && !options.stepping) write(run, problem, u);
  if (run.wants_picture()) {
    VtuFile file(problem.dofs);
    file.add_solution(u);
    run.draw(file);
  }
  run.finish("temperature", {{"u_min", "min", minimum(u)},
                             {"u_max", "max", maximum(u)},
                             {"u_norm", "norm", norm(u)},
                             {"u_integral", "integral", integral(problem, u)}});
}

}  // namespace
}  // namespace heat

int main(int argc, char** argv) {
  std::optional<heat::Options> options;
  return command::run_command(
      argv,
      [&] {
        options = heat::parse_options(argc, argv);
        return options ? &options->common : nullptr;
      },
      [&](cementite::Context& context) {
        if (options->common.single_precision) {
          heat::simulate<float>(context, *options);
        } else {
          heat::simulate<double>(context, *options);
        }
      });
}
