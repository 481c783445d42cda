// The outer loop of all Krylov methods.

#include "cementite/fem/solvers/krylov/krylov.hpp"

#include <cmath>

namespace cementite::detail {
namespace {

template <class T>
Stop run_round(Solver solver, int restart, System<T>& system, Monitor& monitor) {
  if (monitor.exhausted()) return Stop::iteration_limit;
  switch (solver) {
    case Solver::cg:
      return cg_round(system, monitor);
    case Solver::minres:
      return minres_round(system, monitor);
    case Solver::bicgstab:
      return bicgstab_round(system, monitor);
    default:
      return gmres_round(system, monitor, restart, solver == Solver::fgmres);
  }
}

}  // namespace

// The residual of a recurrence keeps falling after the true residual has levelled off. So each
// round ends by recomputing the true residual, and rounds continue while they halve it, unscaled or
// diagonally scaled. GMRES minimises only the unscaled residual, and so resolves a soft material in
// a later round than a stiff one.
//
// If CG's true residual is left well above its recurrence, rounding has probably been reached, as
// it is on most large meshes. Where that will do, one short round settles the question.
template <class T>
Stop iterate(Solver solver, int restart, System<T>& system, Monitor& monitor) {
  const double rtol = monitor.rtol();
  const double lowest_goal = max(rtol, epsilon_of<T> / 16);
  double goal = lowest_goal;
  system.start();
  Stop stop = Stop::tolerance;
  double least_error = infinity;
  double least_residual = infinity;
  bool short_round = false;
  while (stop == Stop::tolerance && !(system.error() <= rtol)) {
    least_error = min(least_error, system.error());
    least_residual = min(least_residual, system.residual());
    monitor.aim_at(goal);
    stop = run_round(solver, restart, system, monitor);
    system.refresh();
    const bool halved =
        system.error() <= max(rtol, least_error / 2) || system.residual() <= least_residual / 2;
    const bool lags =
        solver == Solver::cg && monitor.accepts_rounding() && system.error() > 2 * goal;
    const bool levelled = short_round && lags && system.residual() > least_residual / 4;
    if (stop == Stop::tolerance && (!halved || levelled)) {
      stop = solver == Solver::cg ? Stop::singular : Stop::stagnation;
    }
    short_round = lags;
    goal = max(lowest_goal / 2, system.error() / (short_round ? 8 : 100));
  }
  if (system.residual() <= rtol) return Stop::tolerance;
  if (!std::isfinite(system.residual())) return Stop::not_finite;
  const bool stuck = stop == Stop::singular || stop == Stop::stagnation || stop == Stop::breakdown;
  return stuck && system.at_rounding_level(solver == Solver::cg) ? Stop::rounding : stop;
}

template Stop iterate(Solver, int, System<float>&, Monitor&);
template Stop iterate(Solver, int, System<double>&, Monitor&);

}  // namespace cementite::detail
