// The interface of Newton's method, its checks of the options, and load stepping.

#include "cementite/fem/solvers/newton.hpp"

#include "cementite/fem/solvers/stepping/branch_watch.hpp"
#include "cementite/fem/solvers/stepping/commit_check.hpp"
#include "cementite/fem/solvers/stepping/newton_iteration.hpp"

namespace cementite {
namespace {

using detail::text;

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

}  // namespace

template <class T>
Newton<T>::Newton(const ConstraintHandler& constraints, CsrMatrix<T>& K, Vector<T>& u,
                  std::type_identity_t<Assemble> assemble, const NewtonOptions& options) {
  check(options);
  if (!assemble) throw InputError("Newton's method needs a function that assembles K and r");
  detail::require_same_map(constraints.dof_handler().map(), K.map(), "the constraints and K");
  detail::require_same_map(K.map(), u.map(), "K and u");
  state_ =
      std::make_unique<detail::NewtonIteration<T>>(constraints, K, u, std::move(assemble), options);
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
void Newton<T>::set_energy(std::function<double(double)> energy) {
  state_->energy = std::move(energy);
}

template <class T>
void Newton<T>::set_bounds(const Vector<T>* lower, const Vector<T>* upper) {
  if (lower == &state_->u || upper == &state_->u) {
    throw InputError("a bound is u itself, which moves with each iteration; give a copy of u");
  }
  state_->bounds.reset();
  if (lower != nullptr || upper != nullptr) state_->bounds.emplace(lower, upper);
}

template <class T>
void Newton<T>::set_border(std::shared_ptr<detail::Border<T>> border) {
  detail::require_same_map(state_->u.map(), border->rows.at(0).map(), "u and the global unknowns");
  state_->globals = std::move(border);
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
  detail::Iterate<T> committed{Vector<T>(state_->u.map())};
  state_->save(committed);
  detail::BranchWatch<T> branch(*state_);
  double reached = steps.from;
  double size = 1;  // like `done`, a fraction of a whole step; powers of two add up exactly
  for (int number = 1; number <= steps.steps; ++number) {
    bool buckles = false;  // whether a try at this step has converged on another branch
    for (double done = 0; done < 1;) {
      const double load = std::lerp(steps.from, steps.to, (number - 1 + done + size) / steps.steps);
      const NewtonResult result = state_->solve(load);
      if (!result.converged || branch.doubts_step(committed, reached, size / 2 < steps.smallest)) {
        buckles = buckles || result.converged;
        state_->restore(committed);
        size /= 2;
        if (size >= steps.smallest) continue;
        state_->constraints.update(reached);
        if (buckles) {
          throw SolverError(text("the body buckles near the load ", reached,
                                 ", where even a step of ", load - reached,
                                 " cannot follow the stable branch; use follow_path or ",
                                 "set_energy, or give a larger imperfection or a lower `smallest`",
                                 result.converged ? "" : ". ", result.message));
        }
        throw SolverError(text("the load cannot be taken beyond ", reached, ", not even by ",
                               load - reached, taken.empty() ? "" : ", so it may be a limit load",
                               ": ", result.message));
      }
      done += size;
      reached = load;
      taken.push_back({number, done == 1, load, result});
      detail::CommitCheck<T> history(*state_);
      if (commit) commit(taken.back());
      // Substeps may serve as mere guesses, and the last step may be committed after the call.
      if (done == 1 && number < steps.steps) history.require_commit(committed);
      state_->save(committed);
      if (size < 1 && std::fmod(done, 2 * size) == 0) size *= 2;  // never past the whole step's end
    }
  }
  return taken;
}

template <class T>
std::vector<LoadStep> Newton<T>::follow_path(const LoadSteps& steps,
                                             const std::function<bool(const LoadStep&)>& commit) {
  check(steps);
  return detail::follow_path(*state_, steps, commit);
}

template class Newton<float>;
template class Newton<double>;

}  // namespace cementite
