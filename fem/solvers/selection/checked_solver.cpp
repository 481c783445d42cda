#include "cementite/fem/solvers/selection/checked_solver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/diagnostics/mechanism.hpp"
#include "cementite/fem/solvers/krylov/monitor.hpp"

namespace cementite::detail {
namespace {

// The rows of constraints and penalties give their unknowns at once. Left in f, their entries would
// set the norm that all other rows are measured against. So u = offset + x, and K x = load.
template <class T>
void lift(const LinearOperator<T>& K, const MatrixStatistics<T>& survey, const Vector<T>& f,
          Vector<T>& offset, Vector<T>& load, Vector<T>& x) {
  const auto pivots = survey.pivots.view(), given = f.view();
  const auto known = offset.view(), rest = load.view(), guess = x.view();
  const auto lifted = sums_over<1>(
      *f.map(), "Cementite::solve::lift", KOKKOS_LAMBDA(Index i, double* sums) {
        known[i] = pivots[i] != 0 ? given[i] / pivots[i] : 0;
        rest[i] = given[i];
        if (pivots[i] != 0) guess[i] = 0;
        sums[0] += known[i] != 0 ? 1 : 0;
      });
  if (lifted[0] == 0) return;
  K.apply(offset, load);
  const double last_places = 4 * epsilon_of<T>;
  for_each(
      f.context().space(), "Cementite::solve::lifted_load", f.size(), KOKKOS_LAMBDA(Index i) {
        const T left = given[i] - rest[i];
        rest[i] = pivots[i] != 0 && abs(left) <= last_places * abs(given[i]) ? 0 : left;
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
void CheckedSolver<T>::outdate() {
  control_.reset();
  known_.reset();
  choice_.reset();
  methods_.outdate();
}

template <class T>
void CheckedSolver<T>::set_null_space(std::vector<Vector<T>> vectors) {
  null_vectors_ = std::move(vectors);
  control_.reset();
  known_.reset();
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

template <class T>
std::optional<Failure> CheckedSolver<T>::solve_roughly(const Vector<T>& f, Vector<T>& x,
                                                       double rtol) {
  x.fill(0);
  // A user's limit may be low because the guess is good, or high because the method is slow.
  Goal goal{rtol};
  if (const auto limit = options_.max_iterations)
    goal.max_iterations = 3 * std::clamp(*limit, 1000, 1 << 28);
  Vector<T> r = f;
  Vector<T> step(f.map());
  const auto scaled_norm = [&](const Vector<T>& y) {
    step = y;
    multiply(known_->survey.weights, step);
    return norm(step);
  };
  const double target = 10 * rtol * scaled_norm(f);
  SolveResult result;
  // A method that watches the plain residual gets to a soft part only after the stiff ones.
  for (int round = 0; round < 4 && result.converged; ++round) {
    step.fill(0);
    result = methods_.run(*choice_, goal, *known_, r, step).result;
    axpby(1, step, 1, x);
    K_.apply(x, r);
    axpby(1, f, -1, r);
    project_out(Vectors<T>(known_->null_space.vectors), r);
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

// Solving K x = K z from zero finds all of a random z but its part in the null space.
template <class T>
std::optional<Failure> CheckedSolver<T>::find_mechanism() {
  Choice choice = *choice_;
  if (choice.solver == Solver::direct || choice.solver == Solver::petsc) {
    const Traits& traits = known_->traits;
    choice = {traits.objection_to_cg().empty() ? Solver::cg
              : traits.symmetric               ? Solver::minres
                                               : Solver::gmres,
              Preconditioning::jacobi};
  }
  Vector<T> z(K_.map()), f(K_.map()), x(K_.map());
  fill_probe(known_->survey, 0, z);
  const Goal goal{default_rtol<T>, choice.preconditioner == Preconditioning::jacobi ? 5000 : 200};
  const double whole = norm(z);
  for (int pass = 0; pass < 2; ++pass) {
    K_.apply(z, f);
    x.fill(0);
    // The second pass has only to polish: its load is next to noise, which has no solution.
    const Goal own = pass == 0 ? goal : Goal{1e-3, goal.max_iterations};
    if (!methods_.run(choice, own, *known_, f, x).result.converged) break;
    axpby(-1, x, 1, z);
    project_out(Vectors<T>(known_->null_space.vectors), z);
    if (norm(z) < (is_single<T> ? 1e-4 : 1e-6) * whole) break;
    if (auto failure = name_mechanism(K_, *known_, z, methods_.workspace)) return failure;
  }
  return std::nullopt;
}

// `share` is the norm of the load over that of f, which residuals are reported against.
template <class T>
typename CheckedSolver<T>::Attempt CheckedSolver<T>::attempt(Vector<T>& x, double share,
                                                             Purpose purpose) {
  Attempt attempt =
      methods_.run(*choice_, {options_.rtol, options_.max_iterations, options_.rtol.has_value()},
                   *known_, load_, x);
  SolveResult& result = attempt.result;
  std::optional<Failure> failure;
  // No load for a check can be balanced against a null space of K's transpose that is not known.
  if (result.converged && purpose != Purpose::preconditioner && known_->null_space.left) {
    if (!control_) {
      control_.emplace(K_, *known_, [this](const Vector<T>& f, Vector<T>& y, double rtol) {
        return solve_roughly(f, y, rtol);
      });
    }
    const double met = attempt.own_test ? max(rtol(), result.residual) : rtol();
    failure = control_->check(load_, offset_, x, met, purpose, result);
  }
  const bool within = result.residual * min(share, 1.0) <= rtol();
  result.residual *= share;
  if (failure) {
    result = failed(result, *failure);
    return attempt;
  }
  if (result.converged && result.solver != Solver::petsc) {
    result.stop = within ? Stop::tolerance : Stop::rounding;
    result.converged = within || !options_.rtol;
    if (!result.converged) result.message = likely_cause(result.stop, result.solver, is_single<T>);
  }
  if (!result.converged) result.message = shortfall(result, rtol(), result.message);
  return attempt;
}

template <class T>
SolveResult CheckedSolver<T>::try_methods(Vector<T>& x, double share, Purpose purpose) {
  auto [result, preconditioner_at_fault, too_costly, own_test] = attempt(x, share, purpose);
  if (too_costly) result.stop = Stop::iteration_limit;
  if (result.converged || too_costly) return result;
  if (may_be_singular(result.stop) && purpose != Purpose::preconditioner) {
    if (const auto mechanism = find_mechanism()) return failed(result, *mechanism);
  }
  for (const Choice& next :
       fall_backs(*choice_, result.stop, preconditioner_at_fault, options_, known_->traits)) {
    const Choice last = std::exchange(*choice_, next);
    Attempt other = attempt(x, share, purpose);
    if (other.too_costly) {
      choice_ = last;
      break;
    }
    other.result.setup_seconds += result.setup_seconds;
    result = other.result;
    if (result.converged || result.stop == Stop::ill_conditioned || result.stop == Stop::rounding)
      break;
  }
  return result;
}

template <class T>
SolveResult CheckedSolver<T>::solve_inspected(const Vector<T>& f, Vector<T>& u, Purpose purpose) {
  if (known_->failure) return refuse(*known_->failure, f, u);
  if (const GlobalIndex row = first_not_finite(f); row >= 0)
    return refuse(not_finite("f", row), f, u);
  if (const auto failure = refusal(*choice_, known_->traits)) return refuse(*failure, f, u);
  lift(K_, known_->survey, f, offset_, load_, u);
  const double size = norm(load_);
  if (!std::isfinite(size) && first_not_finite(load_) >= 0) {
    return refuse({Stop::not_finite, likely_cause(Stop::not_finite, choice_->solver, is_single<T>)},
                  f, u);
  }
  const Vectors<T> null_space(known_->null_space.vectors);
  if (!null_space.empty()) {
    if (const auto failure = known_->balance(load_, options_, rtol()))
      return refuse(*failure, f, u);
  }
  SolveResult result =
      try_methods(u, size > 0 && std::isfinite(size) ? size / norm(f) : 1, purpose);
  axpby(1, offset_, 1, u);
  return result;
}

template <class T>
SolveResult CheckedSolver<T>::solve(const Vector<T>& f, Vector<T>& u, Purpose purpose,
                                    double most_work) {
  const Stopwatch watch;
  if (!known_) known_.emplace(K_, options_, null_vectors_, methods_.workspace);
  known_->traits.own_preconditioner = methods_.own_preconditioner();
  if (!choice_) choice_ = choose(options_, known_->traits);
  if (options_.solver == Solver::direct) choice_->most_work = most_work;
  const double inspection_seconds = watch.seconds();
  SolveResult result = solve_inspected(f, u, purpose);
  result.reason = choice_->reason;
  result.setup_seconds += inspection_seconds;
  return result;
}

template class CheckedSolver<float>;
template class CheckedSolver<double>;

}  // namespace cementite::detail
