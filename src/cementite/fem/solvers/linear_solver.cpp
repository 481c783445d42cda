// Checks the arguments, has K inspected, and tries the chosen method and then its fall-backs.

#include "cementite/fem/solvers/linear_solver.hpp"

#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/solvers/detail/krylov/monitor.hpp"
#include "cementite/fem/solvers/detail/methods.hpp"

namespace cementite {
namespace {

using detail::text;

template <class T>
void check_options(const LinearOperator<T>& K, const SolverOptions& options) {
  if (options.rtol && !(*options.rtol > 0 && *options.rtol < 1)) {
    throw InputError(text("rtol is ", *options.rtol, ", but must lie between 0 and 1"));
  }
  if (options.max_iterations && *options.max_iterations < 0) {
    throw InputError(
        text("max_iterations is ", *options.max_iterations, ", but must be 0 or more"));
  }
  if (options.restart < 1) {
    throw InputError(text("restart is ", options.restart, ", but must be 1 or more"));
  }
  if (!options.petsc_options.empty() && options.solver != Solver::petsc) {
    throw InputError(text("PETSc's option '", options.petsc_options[0], "' is given, but the ",
                          "solver is ", name(options.solver), "; use the solver petsc"));
  }
  const bool direct = options.solver == Solver::direct;
  if ((direct || options.solver == Solver::petsc) && !dynamic_cast<const CsrMatrix<T>*>(&K)) {
    throw InputError(text(detail::title(options.solver),
                          " needs the entries of a CsrMatrix, which this operator does not have; "
                          "assemble a matrix, or use the solver cg"));
  }
}

}  // namespace

template <class T>
struct LinearSolver<T>::State {
  State(const LinearOperator<T>& matrix, const SolverOptions& given)
      : K(matrix), map(matrix.map()), options(given), methods(matrix, given) {}

  const LinearOperator<T>& K;
  std::shared_ptr<const IndexMap> map;  // before the arrays: it keeps Kokkos alive for them
  SolverOptions options;
  detail::Methods<T> methods;
  std::vector<Vector<T>> null_vectors;
  std::optional<detail::Inspection<T>> known;  // unset until a solve has seen K's values
  std::optional<detail::Choice> choice;        // a fall-back stays for as long as those do
  std::optional<Vector<T>> balanced_load;

  void inspect() {
    if (!known) known.emplace(K, options, null_vectors, methods.workspace);
    if (choice) return;
    known->traits.own_preconditioner = methods.own_preconditioner();
    choice = detail::choose(options, known->traits);
  }

  SolveResult refuse(const detail::Failure& failure, const Vector<T>& f, const Vector<T>& u) {
    return {.solver = choice->solver,
            .residual = methods.residual(f, u),
            .converged = false,
            .stop = failure.stop,
            .method = detail::title(choice->solver),
            .message = failure.message};
  }

  SolveResult try_methods(const Vector<T>& f, Vector<T>& u) {
    for (double setup_seconds = 0;;) {
      auto [result, preconditioner_at_fault] = methods.run(*choice, *known, f, u);
      result.setup_seconds = setup_seconds += result.setup_seconds;
      if (result.converged) return result;
      const auto next =
          detail::fall_back(*choice, result.stop, preconditioner_at_fault, options, known->traits);
      if (!next) return result;
      choice = next;
    }
  }

  SolveResult solve(const Vector<T>& f, Vector<T>& u) {
    if (known->failure) return refuse(*known->failure, f, u);
    if (const GlobalIndex row = detail::first_not_finite(f); row >= 0) {
      return refuse(detail::not_finite("f", row), f, u);
    }
    if (const auto failure = detail::refusal(*choice, options, known->traits)) {
      return refuse(*failure, f, u);
    }
    if (known->null_space.vectors.empty()) return try_methods(f, u);
    balanced_load = f;
    const auto failure = known->balance(*balanced_load, options, methods.rtol());
    return failure ? refuse(*failure, f, u) : try_methods(*balanced_load, u);
  }
};

template <class T>
LinearSolver<T>::LinearSolver(const LinearOperator<T>& K, const SolverOptions& options)
    : state_(std::make_unique<State>(K, options)) {
  check_options(K, options);
}

template <class T>
LinearSolver<T>::LinearSolver(LinearSolver&&) noexcept = default;

template <class T>
LinearSolver<T>& LinearSolver<T>::operator=(LinearSolver&&) noexcept = default;

template <class T>
LinearSolver<T>::~LinearSolver() = default;

template <class T>
void LinearSolver<T>::set_null_space(std::vector<Vector<T>> vectors) {
  for (const Vector<T>& x : vectors) {
    detail::require_same_map(state_->map, x.map(), "K and a vector of its null space");
  }
  state_->null_vectors = std::move(vectors);
  update();
}

template <class T>
void LinearSolver<T>::set_near_null_space(std::vector<Vector<T>> modes) {
  for (const Vector<T>& x : modes) {
    detail::require_same_map(state_->map, x.map(), "K and a vector of its near null space");
  }
  state_->methods.set_near_null_space(std::move(modes));
  state_->choice.reset();
}

template <class T>
void LinearSolver<T>::set_preconditioner(std::shared_ptr<Preconditioner<T>> preconditioner) {
  const Solver solver = state_->options.solver;
  if (preconditioner && (solver == Solver::direct || solver == Solver::petsc)) {
    throw InputError(
        text(detail::title(solver), " takes no preconditioner of yours; use the solver auto"));
  }
  state_->methods.set_preconditioner(std::move(preconditioner));
  state_->choice.reset();
}

template <class T>
void LinearSolver<T>::update() {
  state_->known.reset();
  state_->choice.reset();
  state_->methods.outdate();
}

template <class T>
SolveResult LinearSolver<T>::solve(const Vector<T>& f, Vector<T>& u) {
  State& state = *state_;
  detail::require_same_map(state.K.map(), f.map(), "K and f");
  detail::require_same_map(state.K.map(), u.map(), "K and u");
  detail::require_same_map(state.K.map(), state.map, "K and the K that the solver was made for");
  if (&u == &f) throw InputError("u and f are one vector; solve needs two");
  if (state.map->n_global() == 0) {
    const Solver solver = detail::choose(state.options, {}).solver;
    return {.solver = solver, .method = detail::title(solver)};
  }
  f.context().fence();  // earlier work is not to be timed
  const detail::Stopwatch watch;
  state.inspect();
  const double inspection_seconds = watch.seconds();
  SolveResult result = state.solve(f, u);
  result.reason = state.choice->reason;
  result.setup_seconds += inspection_seconds;
  result.solve_seconds = watch.seconds() - result.setup_seconds;
  if (!result.converged && state.options.throw_on_failure) throw SolverError(result.message);
  return result;
}

template class LinearSolver<float>;
template class LinearSolver<double>;

}  // namespace cementite
