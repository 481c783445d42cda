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
// known only up to a constant.
void check_boundary(const Options& options, const GridBase& grid) {
  bool anchored = options.stepping || !options.fixed.empty();
  for (const Exchange& exchange : options.exchanges) {
    if (!grid.facet_set(exchange.set).empty() && exchange.transfer > 0) anchored = true;
  }
  if (anchored) return;
  throw InputError(
      "no boundary condition fixes the temperature, so the problem is singular; add --dirichlet "
      "SET=V, or --convection SET=H,T with H > 0 (" +
      grid.describe_sets() + ")");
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

// The theta method for the change d of u in a step: (M / dt + theta K) d = f - K u, divided by
// theta unless that is 0. K and f come constrained. As u meets the constraints, the right side is 0
// there.
template <class T>
void step_in_time(Run& run, const Problem& problem, const Stepping& stepping,
                  const ConstraintHandler& constraints, const CsrMatrix<T>& K, const Vector<T>& f,
                  Vector<T>& u) {
  const double scale = stepping.theta > 0 ? 1 / stepping.theta : 1;
  CsrMatrix<T> A = K;
  if (stepping.theta == 0) A.fill(0);
  add_storage(problem, run.cell_data(stepping.capacity), scale / stepping.dt, A);
  auto residual = allocate_vector<T>(problem.dofs);
  auto change = allocate_vector<T>(problem.dofs);
  apply(constraints, A, residual);
  run.note_system(A);
  run.end_phase("assembly");

  u.fill(static_cast<T>(stepping.initial));
  for (int step = 0;; ++step) {
    apply(constraints, u);
    run.end_phase("solve");
    if (run.wants_output() && (step % stepping.output_every == 0 || step == stepping.steps)) {
      write(run, problem, command::in_double(u), step * stepping.dt);
    }
    if (step == stepping.steps) return;
    K.apply(u, residual);
    axpby(1, f, -1, residual);
    try {
      run.solve(A, residual, change);
    } catch (const SolverError& error) {
      throw SolverError(detail::text("in step ", step + 1, ": ", error.what()));
    }
    axpby(scale, change, 1, u);
  }
}

template <class T>
void simulate(const Context& context, const Options& options) {
  Run run(context, options.common, options.stepping.has_value());
  check_boundary(options, run.grid());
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
  apply(constraints, K, f);
  run.end_phase("assembly");

  if (options.stepping) {
    step_in_time(run, problem, *options.stepping, constraints, K, f, solution);
  } else {
    run.solve(K, f, solution);
    apply(constraints, solution);  // CG meets them only to its tolerance
    run.end_phase("solve");
  }

  const Vector<double>& u = command::in_double(solution);
  if (run.wants_output() && !options.stepping) write(run, problem, u);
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
      argv, [&] { return (options = heat::parse_options(argc, argv)).has_value(); },
      [&](cementite::Context& context) {
        if (options->common.single_precision) {
          heat::simulate<float>(context, *options);
        } else {
          heat::simulate<double>(context, *options);
        }
      });
}
