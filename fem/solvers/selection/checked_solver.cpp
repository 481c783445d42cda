// Runs one solve from the diagnostics of K through the chosen method and its fallbacks to the check
// of the error.

#include "cementite/fem/solvers/selection/checked_solver.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/diagnostics/mechanism.hpp"
#include "cementite/fem/solvers/krylov/monitor.hpp"

namespace cementite::detail {
namespace {

// Solves the diagonally dominated rows, those of constraints and penalties, by offset_i = f_i /
// K_ii. Then u = offset + x, where K x = load = f - K offset. Left in f, these rows would dominate
// the norm that the residual of all other rows is measured against.
template <class T>
void lift(const LinearOperator<T>& K, const MatrixStatistics<T>& statistics, const Vector<T>& f,
          Vector<T>& offset, Vector<T>& load, Vector<T>& x) {
  const auto pivots = statistics.pivots.view(), given = f.view();
  const auto solved = offset.view(), rest = load.view(), guess = x.view();
  const auto lifted = sums_over<1>(
      *f.map(), "Cementite::solve::lift", KOKKOS_LAMBDA(Index i, double* sums) {
        solved[i] = pivots[i] != 0 ? given[i] / pivots[i] : 0;
        rest[i] = given[i];
        if (pivots[i] != 0) guess[i] = 0;
        sums[0] += solved[i] != 0 ? 1 : 0;
      });
  if (lifted[0] == 0) return;
  K.apply(offset, load);
  const double few_ulps = 4 * epsilon_of<T>;
  for_each(
      f.context().space(), "Cementite::solve::lifted_load", f.size(), KOKKOS_LAMBDA(Index i) {
        const T left = given[i] - rest[i];
        rest[i] = pivots[i] != 0 && abs(left) <= few_ulps * abs(given[i]) ? 0 : left;
      });
}

bool may_be_singular(Stop stop) {
  return stop == Stop::singular || stop == Stop::stagnation || stop == Stop::breakdown;
}

}  // namespace

template <class T>
CheckedSolver<T>::CheckedSolver(const LinearOperator<T>& K, const SolverOptions& options)
    : K_(K), options_(options), load_(K.map()), offset_(K.map()), methods_(K, options) {}

template <class T>
void CheckedSolver<T>::invalidate() {
  control_.reset();
  diagnostics_.reset();
  choice_.reset();
  methods_.invalidate();
}

template <class T>
void CheckedSolver<T>::set_null_space(std::vector<Vector<T>> vectors) {
  null_vectors_ = std::move(vectors);
  control_.reset();
  diagnostics_.reset();
}

template <class T>
void CheckedSolver<T>::set_near_null_space(std::vector<Vector<T>> modes) {
  methods_.set_near_null_space(std::move(modes));
  choice_.reset();
}

template <class T>
void CheckedSolver<T>::set_preconditioner(std::shared_ptr<Preconditioner<T>> preconditioner) {
  methods_.set_preconditioner(std::move(preconditioner));
  choice_.reset();
}

// Returns the result of a solve that fails before any method has run.
template <class T>
SolveResult CheckedSolver<T>::refuse(const Failure& failure, const Vector<T>& f,
                                     const Vector<T>& u) {
  return {.solver = choice_->solver,
          .residual = methods_.residual(f, u),
          .converged = false,
          .stop = failure.stop,
          .method = title(choice_->solver),
          .message = failure.message};
}

// Solves K x = f from zero to a loose tolerance, for ErrorControl.
template <class T>
std::optional<Failure> CheckedSolver<T>::solve_for_error(const Vector<T>& f, Vector<T>& x,
                                                         double rtol) {
  x.fill(0);
  // The user's limit may be low only because the initial guess is good, so allow at least 3000
  // iterations. A high limit suggests a slow method, and is tripled.
  Goal goal{rtol};
  if (const auto limit = options_.max_iterations)
    goal.max_iterations = 3 * std::clamp(*limit, 1000, 1 << 28);
  Vector<T> r = f;
  Vector<T> step(f.map());
  const auto scaled_norm = [&](const Vector<T>& y) {
    step = y;
    multiply(diagnostics_->statistics.weights, step);
    return norm(step);
  };
  const double target = 10 * rtol * scaled_norm(f);
  SolveResult result;
  // A method that monitors only the unscaled residual resolves the stiff regions first, so restart
  // until the diagonally scaled residual is small too.
  for (int round = 0; round < 4 && result.converged; ++round) {
    step.fill(0);
    result = methods_.run(*choice_, goal, *diagnostics_, r, step).result;
    axpby(1, step, 1, x);
    K_.apply(x, r);
    axpby(1, f, -1, r);
    project_out(Vectors<T>(diagnostics_->null_space.vectors), r);
    const bool reached = result.stop == Stop::rounding ||
                         scaled_norm(r) <= std::max(target, 100 * epsilon_of<T> * norm(x));
    if (result.converged && reached) return std::nullopt;
  }
  if (result.converged) {
    result.stop = Stop::stagnation;
    result.message = likely_cause(result.stop, result.solver, is_single<T>);
  }
  return Failure{result.stop, text(title(result.solver),
                                   " cannot solve for the error of its answer: ", result.message)};
}

// Looks for an undeclared null vector, to explain a failed solve. For a random z, a Krylov solve of
// K x = K z from zero recovers z except for a component in the null space, which z - x reveals.
template <class T>
std::optional<Failure> CheckedSolver<T>::find_mechanism() {
  Choice choice = *choice_;
  if (choice.solver == Solver::direct || choice.solver == Solver::petsc) {
    const Traits& traits = diagnostics_->traits;
    choice = {traits.objection_to_cg().empty() ? Solver::cg
              : traits.symmetric               ? Solver::minres
                                               : Solver::gmres,
              Preconditioning::jacobi};
  }
  Vector<T> z(K_.map()), f(K_.map()), x(K_.map());
  fill_probe(diagnostics_->statistics, 0, z);
  const Goal goal{default_rtol<T>, choice.preconditioner == Preconditioning::jacobi ? 5000 : 200};
  const double initial_norm = norm(z);
  for (int pass = 0; pass < 2; ++pass) {
    K_.apply(z, f);
    x.fill(0);
    // The second pass only polishes z. Its load is mostly rounding noise, which is not in K's
    // range, so a tight tolerance could not be met.
    const Goal pass_goal = pass == 0 ? goal : Goal{1e-3, goal.max_iterations};
    if (!methods_.run(choice, pass_goal, *diagnostics_, f, x).result.converged) break;
    axpby(-1, x, 1, z);
    project_out(Vectors<T>(diagnostics_->null_space.vectors), z);
    if (norm(z) < (is_single<T> ? 1e-4 : 1e-6) * initial_norm) break;
    if (auto failure = diagnose_mechanism(K_, *diagnostics_, z, methods_.workspace)) return failure;
  }
  return std::nullopt;
}

// Runs the current choice on K x = load and checks the error. `load_ratio` is |load| / |f|, which
// converts the residual to the one that is reported, relative to f.
template <class T>
typename CheckedSolver<T>::Attempt CheckedSolver<T>::attempt(Vector<T>& x, double load_ratio,
                                                             Purpose purpose) {
  const Goal goal{options_.rtol, options_.max_iterations, options_.rtol.has_value(),
                  may_give_way(options_, diagnostics_->traits), slack_};
  Attempt attempt = methods_.run(*choice_, goal, *diagnostics_, load_, x);
  SolveResult& result = attempt.result;
  std::optional<Failure> failure;
  // The error estimate needs consistent right-hand sides, which can be made only if the left null
  // space is known.
  if (diagnostics_->free_gauge) {
    // A load with no solution makes x grow along the null space, until any residual is rounding.
    const double most = max(rtol(), is_single<T> ? three_digits : 1e-5);
    if (result.converged ? result.residual > most : may_be_singular(result.stop)) {
      failure = {Stop::singular,
                 text("f has no solution, since the residual stays at ", std::setprecision(2),
                      result.residual, "; close the current's path, also round the holes of the ",
                      "domain and through periodic sides")};
    }
  } else if (result.converged && purpose != Purpose::preconditioner && !options_.residual_only &&
             diagnostics_->null_space.left) {
    if (!control_) {
      control_.emplace(K_, *diagnostics_, [this](const Vector<T>& f, Vector<T>& y, double rtol) {
        return solve_for_error(f, y, rtol);
      });
    }
    const double met = attempt.tolerance_from_options ? max(rtol(), result.residual) : rtol();
    failure = control_->check(load_, offset_, x, met, purpose, result);
  }
  const bool within = result.residual * min(load_ratio, 1.0) <= rtol();
  result.residual *= load_ratio;
  if (failure) {
    result = failed(result, *failure);
    return attempt;
  }
  if (result.converged && result.solver != Solver::petsc) {
    result.stop = within ? Stop::tolerance : Stop::rounding;
    result.converged = within || !options_.rtol;
    if (!result.converged) result.message = likely_cause(result.stop, result.solver, is_single<T>);
  }
  if (!result.converged) result.message = not_converged_message(result, rtol(), result.message);
  return attempt;
}

// Tries the current choice and then its fallbacks. The last method that ran remains the choice.
template <class T>
SolveResult CheckedSolver<T>::try_methods(Vector<T>& x, double load_ratio, Purpose purpose) {
  Attempt first = attempt(x, load_ratio, purpose);
  if (first.too_costly) {
    const double lost_seconds = first.result.setup_seconds;
    choice_ = choose_iteration(options_, diagnostics_->traits);
    first = attempt(x, load_ratio, purpose);
    first.result.setup_seconds += lost_seconds;
  }
  SolveResult result = std::move(first.result);
  if (result.converged) return result;
  if (may_be_singular(result.stop) && purpose != Purpose::preconditioner &&
      !diagnostics_->free_gauge) {
    if (const auto mechanism = find_mechanism()) return failed(result, *mechanism);
  }
  bool too_costly = false;
  for (const Choice& next : fallbacks(*choice_, result.stop, first.preconditioner_at_fault,
                                      options_, diagnostics_->traits)) {
    const Choice last = std::exchange(*choice_, next);
    Attempt other = attempt(x, load_ratio, purpose);
    too_costly = other.too_costly;
    if (too_costly) {
      choice_ = last;
      result.setup_seconds += other.result.setup_seconds;
      continue;
    }
    other.result.setup_seconds += result.setup_seconds;
    result = other.result;
    if (result.converged || result.solver == Solver::direct ||
        result.stop == Stop::ill_conditioned || result.stop == Stop::rounding) {
      return result;
    }
  }
  if (const std::string& objection = methods_.objection_to_factors();
      too_costly && !objection.empty()) {
    result.message += "; " + objection;
  }
  return result;
}

// Refuses a system that the diagnostics rule out, and otherwise lifts the load and solves.
template <class T>
SolveResult CheckedSolver<T>::check_and_solve(const Vector<T>& f, Vector<T>& u, Purpose purpose) {
  if (diagnostics_->failure) return refuse(*diagnostics_->failure, f, u);
  if (const GlobalIndex row = first_not_finite(f); row >= 0)
    return refuse(not_finite("f", row), f, u);
  if (const auto failure = refusal(*choice_, diagnostics_->traits)) return refuse(*failure, f, u);
  lift(K_, diagnostics_->statistics, f, offset_, load_, u);
  const double size = norm(load_);
  if (!std::isfinite(size) && first_not_finite(load_) >= 0) {
    return refuse({Stop::not_finite, likely_cause(Stop::not_finite, choice_->solver, is_single<T>)},
                  f, u);
  }
  const Vectors<T> null_space(diagnostics_->null_space.vectors);
  if (!null_space.empty()) {
    if (const auto failure = diagnostics_->balance(load_, options_, rtol()))
      return refuse(*failure, f, u);
  }
  if (const auto failure = diagnostics_->balance_currents(load_, options_, rtol()))
    return refuse(*failure, f, u);
  SolveResult result =
      try_methods(u, size > 0 && std::isfinite(size) ? size / norm(f) : 1, purpose);
  const Traits& traits = diagnostics_->traits;
  if (result.stop == Stop::singular && traits.n_fields > 1 && traits.nonpositive_row >= 0 &&
      !diagnostics_->free_gauge) {
    result.message +=
        "; in a saddle-point problem, the pair of elements may also be unstable, as equal orders "
        "are";
  }
  axpby(1, offset_, 1, u);
  return result;
}

template <class T>
SolveResult CheckedSolver<T>::solve(const Vector<T>& f, Vector<T>& u, Purpose purpose) {
  const Stopwatch watch;
  if (!diagnostics_) diagnostics_.emplace(K_, options_, null_vectors_, methods_.workspace);
  diagnostics_->traits.user_preconditioner = methods_.user_preconditioner();
  // The next Newton step makes up for this one's error. With one field, a looser residual would
  // cost more than it saves, since it could no longer stand in for a measurement of the error.
  const bool may_be_loose = purpose == Purpose::newton_step && diagnostics_->traits.n_fields > 1;
  slack_ = may_be_loose && !is_single<T> ? 1e3 : 1;
  diagnostics_->traits.n_solves = n_solves_;
  if (!choice_) choice_ = choose(options_, diagnostics_->traits);
  const double diagnostics_seconds = watch.seconds();
  SolveResult result = check_and_solve(f, u, purpose);
  result.reason = choice_->reason;
  result.setup_seconds += diagnostics_seconds;
  return result;
}

template class CheckedSolver<float>;
template class CheckedSolver<double>;

}  // namespace cementite::detail
