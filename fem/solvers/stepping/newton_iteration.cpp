// Newton's iteration, globalised by a watchdog strategy and a backtracking line search.
// NewtonProgress supplies the merit function and the convergence test.

#include "cementite/fem/solvers/stepping/newton_iteration.hpp"

#include <algorithm>
#include <iomanip>
#include <tuple>

#include "cementite/fem/assembly/autodiff/energy_test.hpp"
#include "cementite/fem/dofs/constraints/condense.hpp"
#include "cementite/fem/solvers/accuracy/error_control.hpp"
#include "cementite/fem/solvers/stepping/scoped_flag.hpp"

namespace cementite::detail {
namespace {

constexpr int max_watchdog_steps = 4;

// A front of contact or of a phase moves by about a cell in each step, so such steps are many.
constexpr int steps_per_full_step = 40;

// Returns the next step length of the line search: the minimum of the parabola that matches |r|^2
// and its slope at 0 and |r|^2 at `length`, kept between a tenth and a half of `length`.
// `residual_ratio` is |r(length)| / |r(0)|.
double shorten(double length, double residual_ratio) {
  if (!std::isfinite(residual_ratio)) return length / 2;
  const double best = length * length / (residual_ratio * residual_ratio - 1 + 2 * length);
  return std::clamp(best, length / 10, length / 2);
}

void add_point_data(const ObservedAssembly& assembly, std::vector<HeldLease>& list) {
  for (const Lease* lease : assembly.leases) {
    if (lease->owner != Owner::point_data) continue;
    if (std::ranges::count(list, lease, &HeldLease::lease) > 0) continue;
    list.push_back({lease, ViewHold(*const_cast<Lease*>(lease))});
  }
}

NewtonResult succeed(NewtonResult result, NewtonStop stop) {
  result.converged = true;
  result.stop = stop;
  return result;
}

NewtonResult fail(NewtonResult result, NewtonStop stop, const std::string& cause) {
  result.converged = false;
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
void NewtonIteration<T>::save(Iterate<T>& to) const {
  to.u = u;
  to.g = globals ? globals->values : std::vector<double>();
  if (plane) to.g.push_back(load);
}

template <class T>
void NewtonIteration<T>::restore(const Iterate<T>& from) {
  u = from.u;
  if (globals) std::copy_n(from.g.begin(), globals->size(), globals->values.begin());
  if (plane) constraints.update(load = from.g.back());
}

template <class T>
void NewtonIteration<T>::move(double length, bool with_constraints) {
  restore(target);
  if (length != 1) {
    axpby(1 - length, start.u, length, u);
    for (int k = 0; globals && k < globals->size(); ++k) {
      globals->values[k] = std::lerp(start.g[k], target.g[k], length);
    }
    if (plane) constraints.update(load = std::lerp(start.g.back(), target.g.back(), length));
  }
  if (bounds) bounds->project(constraints, u);
  if (with_constraints) apply(constraints, u);
}

template <class T>
void NewtonIteration<T>::assemble_at_load() {
  K.fill(0);
  r.fill(0);
  std::optional<ScopedFlag> solving;
  if (globals) {
    globals->clear_tangent();
    std::ranges::fill(globals->residuals, 0);
    solving.emplace(globals->solved_for);
  }
  stale_vectors.begin();
  point_data.clear();
  {
    const ScopedFlag testing(tests_energies);
    const AssemblyObserver observer([this](const ObservedAssembly& assembly) {
      stale_vectors.observe(assembly);
      add_point_data(assembly, point_data);
    });
    assemble(K, r, load);
  }
  require_unconstrained(K, "Newton's method needs the tangent");
  require_unlifted(r, "the residual");
  if (plane) return;  // on a path the load changes too
  if (const auto probe = stale_vectors.end()) {
    const Vector<T> present = u;
    axpby(1, *probe, 1, u);
    assemble_at_load();
    u = present;
    assemble_at_load();
  }
}

// Assembles, and collects the border. The derivative by the load is a finite difference, in which
// the prescribed values follow the load.
template <class T>
void NewtonIteration<T>::make_border() {
  const int n = globals ? globals->size() : 0;
  if (!border || border->size() != n + (plane ? 1 : 0))
    border.emplace(u.map(), n + (plane ? 1 : 0));
  std::vector<double> ahead;
  if (plane) {
    const double present = load;
    work = u;
    constraints.update(load += plane->difference);
    apply(constraints, u);
    assemble_at_load();
    border->columns[n] = r;
    if (globals) ahead = globals->residuals;
    constraints.update(load = present);
    u = work;
  }
  assemble_at_load();
  for (int k = 0; k < n; ++k) {
    require_same_map(u.map(), globals->columns[k].map(), "u and a column of the global unknowns");
    border->columns[k] = globals->columns[k];
    border->rows[k] = globals->rows[k];
    border->residuals[k] = globals->residuals[k];
  }
  if (globals) border->block.put(0, 0, globals->block);
  if (!plane) return;
  axpby(-1 / plane->difference, r, 1 / plane->difference, border->columns[n]);
  border->rows[n] = plane->normal.u;
  axpby(-1, plane->point.u, 1, work);
  border->residuals[n] = dot(plane->normal.u, work);
  for (int k = 0; k <= n; ++k) {
    if (k < n) border->block(k, n) = (ahead[k] - globals->residuals[k]) / plane->difference;
    border->block(n, k) = plane->normal.g[k];
    border->residuals[n] +=
        plane->normal.g[k] * ((k < n ? globals->values[k] : load) - plane->point.g[k]);
  }
}

// The `gap` between u and its prescribed values enters r through the tangent, as K gap. Written
// into u at once, it would distort the cells at the boundary.
template <class T>
void NewtonIteration<T>::evaluate() {
  residual = std::numeric_limits<double>::quiet_NaN();
  if (admissible && !admissible()) return;
  if (globals || plane) {
    make_border();
  } else {
    border.reset();
    assemble_at_load();
  }
  progress->find_noise_levels(K, u);
  gap = u;
  apply(constraints, gap);
  axpby(-1, u, 1, gap);
  feasible = norm(gap) == 0;
  if (!feasible) subtract_product(-1, K, gap, r, work);
  apply_zero(constraints, K, r);
  if (bounds) bounds->restrict_system(constraints, u, K, r);
  residual = norm(r);
  for (int k = 0; border && k < border->size(); ++k) {
    if (!feasible) border->residuals[k] += dot(border->rows[k], gap);
    condense(ConstraintSnapshot(constraints), border->rows[k]);
    condense(ConstraintSnapshot(constraints), border->columns[k]);
    if (bounds) bounds->zero_active(border->columns[k]);
    // Any point of the path will do, so the plane's equation is no part of the residual.
    if (globals && k < globals->size()) residual = std::hypot(residual, border->residuals[k]);
  }
  progress->find_norms(r);
}

// Solves for the Newton step, sets `start` to u and `target` to the end of the full step, and
// counts the linear solver's iterations.
template <class T>
void NewtonIteration<T>::find_target(NewtonResult& result) {
  // The first step is solved in full, so that a linear problem needs no other.
  correction.purpose = result.iterations > 0 ? Purpose::newton_step : Purpose::correction;
  save(start);
  save(target);
  std::vector<int> iterations;
  if (border) {
    iterations = bordered.solve(correction, K, *border, r);
    axpby(-1, r, 1, target.u);
    for (int k = 0; k < border->size(); ++k) target.g[k] -= border->residuals[k];
  } else if (energy) {
    iterations = {find_descent(*this, work)};
    axpby(-1, work, 1, target.u);
  } else {
    correction.solver.update();
    correction.x.fill(0);
    iterations = {correction.solve(r).iterations};
    correction.add_to(target.u, -1);
    if (dot(correction.x, r) < 0 &&
        correction.size * norm(correction.x) > std::sqrt(epsilon_of<T>) * norm(target.u)) {
      negative_curvature = correction.x;
    }
  }
  apply(constraints, target.u);
  if (bounds) bounds->remember();
  progress->record_step(start, target);
  for (const int count : iterations) {
    result.linear_iterations += count;
    result.most_linear_iterations = std::max(result.most_linear_iterations, count);
  }
}

// The watchdog technique (Chamberlain et al. 1982). Where a material yields, a good step often
// raises |r|, and the next ones reduce it sharply. So a few full steps are taken without a line
// search, while each after the first lowers the merit. If they do not end below the merit
// `before`, this restores the first step's `start` and `target`, and returns false.
template <class T>
bool NewtonIteration<T>::try_watchdog_steps(NewtonResult& result, double before) {
  std::optional<std::pair<Iterate<T>, Iterate<T>>> first;
  std::vector<double> watchdog_residuals;
  const int most = std::min(max_watchdog_steps, options.max_iterations - result.iterations);
  for (double last = std::numeric_limits<double>::infinity();; last = merit()) {
    move(1, plane.has_value());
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
template <class T>
double NewtonIteration<T>::backtrack(double before) {
  const bool was_feasible = feasible;
  // Until the constraints are met and the active set has settled, |r| does not measure progress.
  const bool must_fall = options.line_search && was_feasible;
  // NOLINTNEXTLINE(bugprone-float-loop-counter): it shrinks by a factor, and counts nothing
  for (double length = 1; length >= shortest_step; length = shorten(length, merit() / before)) {
    move(length, was_feasible || length == 1);
    evaluate();
    if (!std::isfinite(residual)) continue;
    if (!must_fall || (bounds && bounds->changed())) return length;
    if (merit() <= (1 - sufficient_decrease * length) * before) return length;
  }
  return 0;
}

// Ends a solve whose line search has failed. That is a success if u is a solution up to rounding.
template <class T>
NewtonResult NewtonIteration<T>::finish_stalled(const NewtonResult& result) {
  const bool finite = std::isfinite(residual);
  restore(start);
  if (!finite) {
    return fail(result, NewtonStop::not_finite,
                "even the shortest step is not admissible or gives NaN; cells may be turning "
                "inside out, so apply the load in smaller steps");
  }
  evaluate();
  if ((!is_shifted(shift) || merit() == 0) && progress->stalled_at_solution(K, u))
    return succeed(result, NewtonStop::rounding);
  if (energy) {
    return fail(result, NewtonStop::line_search,
                "no step lowers the energy; check that r is its derivative, with all loads");
  }
  return fail(result, NewtonStop::line_search,
              "no step lowers the residual; check that K is the derivative of r and that the "
              "body can bear the load, or set atol if the residual is only noise");
}

// Iterates from the present u to a stationary point. `full_steps` counts the steps that
// `max_iterations` limits.
template <class T>
NewtonResult NewtonIteration<T>::iterate(NewtonResult result, int& full_steps) {
  progress.emplace(constraints, u, options.rtol.value_or(std::is_same_v<T, float> ? 1e-6 : 1e-10),
                   globals.get());
  evaluate();
  if (result.residuals.empty()) result.residuals = {residual};
  if (!std::isfinite(residual)) {
    return fail(result, NewtonStop::not_finite,
                "the first u is not admissible, or its energy or residual holds NaN or "
                "infinity; check the coefficients, and that it turns no cell inside out");
  }
  const int first = result.iterations;
  bool modified = false;  // whether the last step was shifted, or changed the active set
  for (bool use_watchdog = options.line_search && !bounds && !energy;;) {
    if (feasible && residual <= options.atol) return succeed(result, NewtonStop::tolerance);
    // Take at least one step: a small, smooth load can hide below the residual's rounding level
    // and still move u.
    if (feasible && result.iterations > first) {
      if (const auto stop = progress->check_convergence(K, u, modified))
        return succeed(result, *stop);
    }
    if (full_steps >= options.max_iterations ||
        result.iterations / steps_per_full_step >= options.max_iterations) {
      return fail(result, NewtonStop::iteration_limit,
                  text("that is the limit; check that K is the derivative of r, ",
                       energy ? "that the energy has a minimum, " : "",
                       "apply the load in smaller steps, or raise max_iterations"));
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
      full_steps = result.iterations;
      if (use_watchdog) continue;
    }
    const double length = energy && feasible ? lower_energy(*this, before) : backtrack(before);
    if (length == 0) return finish_stalled(result);
    modified = is_shifted(shift) || (energy && length != 1) || (bounds && bounds->changed());
    if (!modified) ++full_steps;
    ++result.iterations;
    result.residuals.push_back(residual);
    result.step_lengths.push_back(length);
  }
}

template <class T>
NewtonResult NewtonIteration<T>::solve(double factor) {
  if (!std::isfinite(factor)) throw InputError(text("the load is ", factor, "; give a finite one"));
  referents.require_alive("Newton's method");
  if (energy && (globals || plane)) {
    throw InputError(
        "an energy cannot be minimised along a path or with global unknowns, whose solutions are "
        "saddle points in general; leave out set_energy");
  }
  load = factor;
  shift = 0;
  negative_curvature.reset();
  stale_vectors.forget();
  constraints.update(load);
  if (bounds) {
    bounds->check(u.map());
    bounds->project(constraints, u);
  }
  NewtonResult result;
  int full_steps = 0;
  for (;;) {
    const std::optional<Vector<T>> first = energy ? std::optional(u) : std::nullopt;
    const int n_before = result.iterations;
    result = iterate(std::move(result), full_steps);
    if (!result.converged || !energy) break;
    // Where the energy falls without end, u grows until the residual is lost in its rounding.
    work = u;
    axpby(-1, *first, 1, work);
    if (shift > 0 && residual > options.atol && residual > 1e-2 * result.residuals[n_before] &&
        norm(work) > norm(u) / 2) {
      return fail(result, NewtonStop::line_search,
                  "the energy falls without end; check the supports");
    }
    if (!leave_saddle(*this)) break;
    ++result.iterations;
    result.residuals.push_back(residual);
    result.step_lengths.push_back(1);
  }
  const GlobalIndex dof = bounds && result.converged ? bounds->first_violation(constraints, u) : -1;
  if (dof < 0) return result;
  throw InputError(text("a constraint puts dof ", dof, " outside its bounds; widen them there, or ",
                        "give the masters of that dof bounds that keep it inside"));
}

template struct NewtonIteration<float>;
template struct NewtonIteration<double>;

}  // namespace cementite::detail
