// Newton's iteration, globalised by a watchdog strategy and a backtracking line search, and the
// load stepping around it. NewtonProgress supplies the merit function and the convergence test.

#include "cementite/fem/solvers/newton.hpp"

#include <algorithm>
#include <iomanip>
#include <tuple>

#include "cementite/fem/assembly/autodiff/energy_test.hpp"
#include "cementite/fem/solvers/stepping/newton_progress.hpp"
#include "cementite/fem/solvers/stepping/scoped_flag.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite {
namespace {

using detail::text;

constexpr double sufficient_decrease = 1e-4;  // the constant of Armijo's condition
constexpr double shortest_step = 1e-6;
constexpr int max_watchdog_steps = 4;

void check(const NewtonOptions& options) {
  if (options.rtol && !(*options.rtol >= 0 && *options.rtol < 1)) {
    throw InputError(text("Newton's rtol is ", *options.rtol, ", but must lie from 0 to below 1"));
  }
  if (!(options.atol >= 0 && std::isfinite(options.atol))) {
    throw InputError(text("Newton's atol is ", options.atol, ", but must be finite and 0 or more"));
  }
  if (options.max_iterations < 1) {
    throw InputError(
        text("Newton's max_iterations is ", options.max_iterations, ", but must be 1 or more"));
  }
}

void check(const LoadSteps& steps) {
  if (!std::isfinite(steps.to - steps.from)) {
    throw InputError(
        text("the load goes from ", steps.from, " to ", steps.to, "; give finite ends"));
  }
  if (steps.steps < 1) throw InputError(text("steps is ", steps.steps, ", but must be 1 or more"));
  if (!(steps.smallest >= 1e-12 && steps.smallest <= 1)) {
    throw InputError(text("the smallest step is ", steps.smallest,
                          " of a whole one, but must lie from 1e-12 to 1"));
  }
}

// Returns the next step length of the line search: the minimum of the parabola that matches |r|^2
// and its slope at 0 and |r|^2 at `length`, kept between a tenth and a half of `length`.
// `residual_ratio` is |r(length)| / |r(0)|.
double shorten(double length, double residual_ratio) {
  if (!std::isfinite(residual_ratio)) return length / 2;
  const double best = length * length / (residual_ratio * residual_ratio - 1 + 2 * length);
  return std::clamp(best, length / 10, length / 2);
}

NewtonResult succeed(NewtonResult result, NewtonStop stop) {
  result.converged = true;
  result.stop = stop;
  return result;
}

NewtonResult fail(NewtonResult result, NewtonStop stop, const std::string& cause) {
  result.stop = stop;
  result.message = "Newton's method did not converge: ";
  if (result.iterations > 0) {
    result.message += text("after ", result.iterations, " iterations the residual has gone from ",
                           std::setprecision(3), result.residuals.front(), " to ",
                           result.residuals.back(), ", and ");
  }
  result.message += cause;
  return result;
}

}  // namespace

template <class T>
struct Newton<T>::State {
  ConstraintHandler constraints;
  CsrMatrix<T>& K;
  Vector<T>& u;
  Assemble assemble;
  NewtonOptions options;

  detail::Referents referents{{&K, "K"}, {&u, "u"}};
  std::function<bool()> admissible = {};
  std::optional<detail::NewtonProgress<T>> progress = std::nullopt;
  detail::ScaledSolver<T> correction{K, options.linear};
  Vector<T> r{u.map()}, gap{u.map()}, start{u.map()}, target{u.map()}, work{u.map()};
  double load = 0;

  // The results of the last `evaluate`.
  double residual = 0;   // NaN if u is not admissible
  bool feasible = true;  // whether u meets the constraints

  // Assembles K and r at u, and constrains them for the next correction. The `gap` between u and
  // its prescribed values enters r through the tangent, as K gap. Written into u at once, it would
  // distort the cells at the boundary.
  void evaluate() {
    residual = std::numeric_limits<double>::quiet_NaN();
    if (admissible && !admissible()) return;
    K.fill(0);
    r.fill(0);
    {
      const detail::ScopedFlag testing(detail::tests_energies);
      assemble(K, r, load);
    }
    detail::require_unconstrained(K, "Newton's method needs the tangent");
    detail::require_unlifted(r, "the residual");
    progress->find_noise_levels(K, u);
    gap = u;
    apply(constraints, gap);
    axpby(-1, u, 1, gap);
    feasible = norm(gap) == 0;
    if (!feasible) detail::subtract_product(-1, K, gap, r, work);
    apply_zero(constraints, K, r);
    residual = norm(r);
    progress->find_norms(r);
  }

  // Returns the merit function of the line search, or NaN if u is not admissible.
  [[nodiscard]] double merit() const {
    return std::isfinite(residual) ? progress->merit() : residual;
  }

  // Solves for the Newton step, sets `start` to u and `target` to the end of the full step, and
  // counts the linear solver's iterations.
  void find_target(NewtonResult& result) {
    correction.solver.update();
    correction.x.fill(0);
    // The first step is solved in full, so that a linear problem needs no other.
    correction.purpose =
        result.iterations > 0 ? detail::Purpose::newton_step : detail::Purpose::correction;
    const int iterations = correction.solve(r).iterations;
    start = u;
    target = u;
    correction.add_to(target, -1);
    apply(constraints, target);
    progress->record_step(start, target);
    result.linear_iterations += iterations;
    result.most_linear_iterations = std::max(result.most_linear_iterations, iterations);
  }

  // The watchdog technique (Chamberlain et al. 1982). Where a material yields, a good step often
  // raises |r|, and the next ones reduce it sharply. So a few full steps are taken without a line
  // search, while each after the first lowers the merit. If they do not end below the merit
  // `before`, this restores the first step's `start` and `target`, and returns false.
  bool try_watchdog_steps(NewtonResult& result, double before) {
    std::optional<std::pair<Vector<T>, Vector<T>>> first;
    std::vector<double> watchdog_residuals;
    const int most = std::min(max_watchdog_steps, options.max_iterations - result.iterations);
    for (double last = std::numeric_limits<double>::infinity();; last = merit()) {
      u = target;
      evaluate();
      watchdog_residuals.push_back(residual);
      if (merit() <= (1 - sufficient_decrease) * before) {
        result.iterations += static_cast<int>(watchdog_residuals.size());
        result.residuals.insert(result.residuals.end(), watchdog_residuals.begin(),
                                watchdog_residuals.end());
        result.step_lengths.resize(result.iterations, 1);
        return true;
      }
      if (!(merit() < last) || std::ssize(watchdog_residuals) == most) break;
      if (!first) first.emplace(start, target);
      try {
        find_target(result);
      } catch (const SolverError&) {
        break;
      }
    }
    if (first) {
      std::tie(start, target) = *first;
      progress->record_step(start, target);
    }
    feasible = true;
    return false;
  }

  // Backtracks from the target until Armijo's condition holds, and leaves u there. Returns the step
  // length, or 0 if no step is acceptable.
  double backtrack(double before) {
    const bool was_feasible = feasible;
    // Until the constraints are met, |r| does not measure progress.
    const bool must_fall = options.line_search && was_feasible;
    // NOLINTNEXTLINE(bugprone-float-loop-counter): it shrinks by a factor, and counts nothing
    for (double length = 1; length >= shortest_step; length = shorten(length, merit() / before)) {
      u = target;
      if (length < 1) axpby(1 - length, start, length, u);
      if (was_feasible) apply(constraints, u);
      evaluate();
      if (!std::isfinite(residual)) continue;
      if (!must_fall || merit() <= (1 - sufficient_decrease * length) * before) return length;
    }
    return 0;
  }

  // Ends a solve whose line search has failed. That is a success if u is a solution up to rounding.
  NewtonResult finish_stalled(const NewtonResult& result) {
    const bool finite = std::isfinite(residual);
    u = start;
    if (!finite) {
      return fail(result, NewtonStop::not_finite,
                  "even the shortest step is not admissible or gives NaN; cells may be turning "
                  "inside out, so apply the load in smaller steps");
    }
    evaluate();
    if (progress->stalled_at_solution(K, u)) return succeed(result, NewtonStop::rounding);
    return fail(result, NewtonStop::line_search,
                "no step lowers the residual; check that K is the derivative of r and that the "
                "body can bear the load, or set atol if the residual is only noise");
  }

  NewtonResult solve(double factor) {
    if (!std::isfinite(factor)) {
      throw InputError(text("the load is ", factor, "; give a finite one"));
    }
    referents.require_alive("Newton's method");
    load = factor;
    constraints.update(load);
    progress.emplace(constraints, u,
                     options.rtol.value_or(std::is_same_v<T, float> ? 1e-6 : 1e-10));
    evaluate();
    NewtonResult result{.residuals = {residual}};
    if (!std::isfinite(residual)) {
      return fail(result, NewtonStop::not_finite,
                  "the first u is not admissible, or its energy or residual holds NaN or "
                  "infinity; check the coefficients, and that it turns no cell inside out");
    }
    for (bool use_watchdog = options.line_search;;) {
      if (feasible && residual <= options.atol) return succeed(result, NewtonStop::tolerance);
      // Take at least one step: a small, smooth load can hide below the residual's rounding level
      // and still move u.
      if (feasible && result.iterations > 0) {
        if (const auto stop = progress->check_convergence(K, u)) return succeed(result, *stop);
      }
      if (result.iterations == options.max_iterations) {
        return fail(result, NewtonStop::iteration_limit,
                    "that is the limit; check that K is the derivative of r, apply the load in "
                    "smaller steps, or raise max_iterations");
      }
      try {
        find_target(result);
      } catch (const SolverError& error) {
        return fail(result, NewtonStop::linear_solve,
                    text("the solve with the tangent failed: ", error.what()));
      }
      progress->set_merit_weights(K, target);
      const double before = merit();
      if (use_watchdog && feasible) {
        use_watchdog = try_watchdog_steps(result, before);
        if (use_watchdog) continue;
      }
      const double length = backtrack(before);
      if (length == 0) return finish_stalled(result);
      ++result.iterations;
      result.residuals.push_back(residual);
      result.step_lengths.push_back(length);
    }
  }
};

template <class T>
Newton<T>::Newton(const ConstraintHandler& constraints, CsrMatrix<T>& K, Vector<T>& u,
                  std::type_identity_t<Assemble> assemble, const NewtonOptions& options) {
  check(options);
  if (!assemble) throw InputError("Newton's method needs a function that assembles K and r");
  detail::require_same_map(constraints.dof_handler().map(), K.map(), "the constraints and K");
  detail::require_same_map(K.map(), u.map(), "K and u");
  state_ = std::make_unique<State>(constraints, K, u, std::move(assemble), options);
}

template <class T>
Newton<T>::Newton(Newton&&) noexcept = default;
template <class T>
Newton<T>& Newton<T>::operator=(Newton&&) noexcept = default;
template <class T>
Newton<T>::~Newton() = default;

template <class T>
void Newton<T>::set_admissible(std::function<bool()> admissible) {
  state_->admissible = std::move(admissible);
}

template <class T>
LinearSolver<T>& Newton<T>::linear_solver() {
  return state_->correction.solver;
}

template <class T>
NewtonResult Newton<T>::solve(double load) {
  NewtonResult result = state_->solve(load);
  if (!result.converged && state_->options.throw_on_failure) throw SolverError(result.message);
  return result;
}

template <class T>
std::vector<LoadStep> Newton<T>::step_load(const LoadSteps& steps,
                                           const std::function<void(const LoadStep&)>& commit) {
  check(steps);
  state_->referents.require_alive("Newton's method");
  std::vector<LoadStep> taken;
  Vector<T> committed = state_->u;
  double reached = steps.from;
  double size = 1;  // like `done`, a fraction of a whole step; powers of two add up exactly
  for (int number = 1; number <= steps.steps; ++number) {
    for (double done = 0; done < 1;) {
      const double load = std::lerp(steps.from, steps.to, (number - 1 + done + size) / steps.steps);
      const NewtonResult result = state_->solve(load);
      if (!result.converged) {
        state_->u = committed;
        size /= 2;
        if (size >= steps.smallest) continue;
        state_->constraints.update(reached);
        throw SolverError(text("the load cannot be taken beyond ", reached, ", not even by ",
                               load - reached, taken.empty() ? "" : ", so it may be a limit load",
                               ": ", result.message));
      }
      done += size;
      reached = load;
      taken.push_back({number, done == 1, load, result});
      if (commit) commit(taken.back());
      committed = state_->u;
      if (size < 1 && std::fmod(done, 2 * size) == 0) size *= 2;  // never past the whole step's end
    }
  }
  return taken;
}

template class Newton<float>;
template class Newton<double>;

}  // namespace cementite
