// The heat command: conduction, steady or in time, on a generated box or on a mesh from a file.

#include <cmath>
#include <limits>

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
void check_boundary(Run& run, const Options& options) {
  for (const FixedTemperature& fixed : options.fixed) run.require_set(fixed.set);
  bool anchored = options.stepping || !options.fixed.empty();
  for (const Exchange& exchange : options.exchanges) {
    run.require_set(exchange.set);
    if (!run.grid().facet_set(exchange.set).empty() && exchange.transfer > 0) anchored = true;
  }
  if (anchored) return;
  throw InputError(
      "no boundary condition fixes the temperature, so the problem is singular; add --dirichlet "
      "SET=V, or --convection SET=H,T with H > 0 (" +
      run.describe_sets() + ")");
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

std::string overflow(const Stepping& stepping) {
  return detail::text("the temperature overflowed; ",
                      stepping.theta < 0.5 ? "shorten --dt, or take a --theta of 0.5 or more"
                                           : "choose units that bring it nearer to 1");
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
  auto direction = allocate_vector<T>(problem.dofs);
  auto change = allocate_vector<T>(problem.dofs);
  apply(constraints, A, residual);
  run.note_system(A);
  run.end_phase("assembly");

  // Returns the factor of `change`. The right side is scaled to norm 1, or a u that decays to 0
  // would underflow in the solver.
  const auto find_change = [&](int step) -> double {
    K.apply(u, residual);
    axpby(1, f, -1, residual);
    const double size = norm(residual);
    if (size < std::numeric_limits<T>::min()) return 0;
    try {
      if (!std::isfinite(size)) throw SolverError(overflow(stepping));
      axpby(1 / size, residual, 0, direction);
      run.solve(A, direction, change);
    } catch (const SolverError& error) {
      throw SolverError(detail::text("in step ", step + 1, ": ", error.what()));
    }
    return scale * size;
  };

  u.fill(static_cast<T>(stepping.initial));
  for (int step = 0;; ++step) {
    apply(constraints, u);
    // Before the output, so that a problem that cannot be solved leaves no file.
    const double factor = step < stepping.steps ? find_change(step) : 0;
    run.end_phase("solve");
    if (run.wants_output() && (step % stepping.output_every == 0 || step == stepping.steps)) {
      write(run, problem, command::in_double(u), step * stepping.dt);
    }
    if (step == stepping.steps) return;
    axpby(factor, change, 1, u);
    run.note_step(step + 1, stepping.steps);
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
