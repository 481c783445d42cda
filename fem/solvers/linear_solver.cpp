// The outermost layer of a solve. It checks the arguments, tracks K's values and constraints, and
// reduces the system to the form that CheckedSolver takes: equilibrated, and without dense
// constraints.

#include "cementite/fem/solvers/linear_solver.hpp"

#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/dofs/constraints/applied_constraints.hpp"
#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"
#include "cementite/fem/dofs/ties/gather_surfaces.hpp"
#include "cementite/fem/linalg/tracking/checksum.hpp"
#include "cementite/fem/solvers/accuracy/equilibration.hpp"
#include "cementite/fem/solvers/direct/woodbury.hpp"
#include "cementite/fem/solvers/krylov/monitor.hpp"
#include "cementite/fem/solvers/selection/checked_solver.hpp"
#include "cementite/fem/solvers/selection/solver_access.hpp"
#include "cementite/fem/solvers/stepping/scoped_flag.hpp"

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

// Lets a preconditioner that the user has made for K serve the equilibrated R K C, as C^-1 M^-1
// R^-1.
template <class T>
class EquilibratedPreconditioner final : public Preconditioner<T> {
 public:
  EquilibratedPreconditioner(std::shared_ptr<Preconditioner<T>> given, const LinearOperator<T>& K,
                             const std::optional<detail::Equilibration<T>>& scaling)
      : given_(std::move(given)), K_(K), scaling_(scaling) {}

  void apply(const Vector<T>& r, Vector<T>& z) const override {
    if (!scaling_) return given_->apply(r, z);
    load_ = r;
    detail::divide(scaling_->rows, *load_);
    given_->apply(*load_, z);
    detail::divide(scaling_->columns, z);
  }

  void update(const LinearOperator<T>& K) override { given_->update(scaling_ ? K_ : K); }
  [[nodiscard]] std::string description() const override { return given_->description(); }

 private:
  std::shared_ptr<Preconditioner<T>> given_;
  const LinearOperator<T>& K_;
  const std::optional<detail::Equilibration<T>>& scaling_;
  mutable std::optional<Vector<T>> load_;
};

// Set during a solve. A nested solve, in a user's preconditioner or operator, receives residuals
// and search directions, which must not be checked against the constraints as loads are.
thread_local bool is_solving = false;

}  // namespace

template <class T>
struct LinearSolver<T>::State {
  State(const LinearOperator<T>& given, SolverOptions chosen)
      : K(given), map(given.map()), options(std::move(chosen)) {}

  const LinearOperator<T>& K;
  detail::Referents referents{{&K, "K"}};
  std::shared_ptr<const IndexMap> map;  // before the arrays: it keeps Kokkos alive for them
  SolverOptions options;
  std::vector<Vector<T>> null_vectors, modes;
  std::shared_ptr<Preconditioner<T>> preconditioner;
  bool preconditioner_outdated = false;
  int n_solves = 1;

  // The set-up for K's values as the last solve saw them.
  bool current = false;
  std::optional<GlobalIndex> checksum;
  std::shared_ptr<const SparsityPattern> pattern;
  std::optional<detail::Equilibration<T>> scaling;
  std::optional<CsrMatrix<T>> copy;  // of K, if equilibrated or stripped of its dense constraints
  std::optional<detail::CheckedSolver<T>> core;
  std::optional<detail::Woodbury<T>> woodbury;

  // The state of the solve in progress.
  detail::Purpose purpose = detail::Purpose::solution;
  std::optional<Vector<T>> load, scaled_load;

  void check_arguments(const Vector<T>& f, const Vector<T>& u) const {
    referents.require_alive("the solver");
    detail::require_same_map(K.map(), f.map(), "K and f");
    detail::require_same_map(K.map(), u.map(), "K and u");
    detail::require_same_map(K.map(), map, "K and the K that the solver was made for");
    if (&u == &f) throw InputError("u and f are one vector; solve needs two");
  }

  // Repeats the set-up for new values of K. The core is kept if it still refers to the right matrix
  // and the pattern is unchanged.
  void update_setup() {
    const auto* matrix = dynamic_cast<const CsrMatrix<T>*>(&K);
    const bool dense = matrix != nullptr && detail::dense_constraints_of(*matrix) != nullptr;
    if (dense && (options.null_space != NullSpace::none || !null_vectors.empty())) {
      throw InputError(
          "a null space cannot be declared beside a constraint with very many masters; fix it by "
          "constraints too");
    }
    // Vectors from the user are made for the unscaled K. With dense constraints, a preconditioner
    // of the user's is updated from the copy.
    const bool may_scale =
        matrix != nullptr && !(preconditioner && dense) && null_vectors.empty() && modes.empty();
    scaling.reset();
    woodbury.reset();
    const bool had_copy = copy.has_value();
    const auto copy_entries = [&] {
      copy = *matrix;
      detail::MatrixAccess::mark(*copy) = {};
    };
    if (dense) copy_entries();
    if (may_scale) scaling = detail::Equilibration<T>::of(dense ? *copy : *matrix);
    if (scaling && !dense) copy_entries();
    if (scaling) scaling->apply(*copy);
    if (!scaling && !dense) copy.reset();
    const bool same_pattern =
        matrix == nullptr || std::exchange(pattern, matrix->pattern()) == matrix->pattern();
    if (core && same_pattern && had_copy == copy.has_value()) {
      core->invalidate();
    } else {
      make_core();
    }
    if (dense) {
      woodbury.emplace(*matrix,
                       [this](const Vector<T>& f, Vector<T>& u) { return solve_stored(f, u); });
    }
    current = true;
  }

  void make_core() {
    core.emplace(copy ? *copy : K, options);
    core->set_null_space(null_vectors);
    core->set_near_null_space(modes);
    core->set_preconditioner(preconditioner);
    core->expect_solves(n_solves);
    if (preconditioner_outdated) core->invalidate();
    preconditioner_outdated = true;  // for any later core
  }

  // Solves with K's stored entries alone, through the equilibrated system if there is one.
  SolveResult solve_stored(const Vector<T>& f, Vector<T>& u) {
    if (!scaling) return core->solve(f, u, purpose);
    scaled_load = f;
    detail::multiply(scaling->rows, *scaled_load);
    detail::divide(scaling->columns, u);
    SolveResult result = core->solve(*scaled_load, u, purpose);
    detail::multiply(scaling->columns, u);
    if (result.converged && detail::first_not_finite(u) >= 0) {
      return detail::failed(
          result, {Stop::not_finite,
                   detail::likely_cause(Stop::not_finite, result.solver, detail::is_single<T>)});
    }
    return result;
  }

  // Discards the equilibration, since the user has just supplied something made for the unscaled K.
  void discard_scaling() {
    if (scaling) current = false;
  }
};

template <class T>
SolveResult detail::SolverAccess::solve(LinearSolver<T>& solver, const Vector<T>& f, Vector<T>& u,
                                        Purpose purpose) {
  auto& state = *solver.state_;
  state.check_arguments(f, u);
  if (state.map->n_global() == 0) {
    const Solver chosen = choose(state.options, {}).solver;
    return {.solver = chosen, .method = title(chosen)};
  }
  f.context().fence();  // earlier work is not to be timed
  const Stopwatch watch;
  const ScopedFlag solving(is_solving);
  const bool is_load =
      purpose == Purpose::solution && !solving.was_set() && !VectorAccess::origin(f).product;
  const auto applied = is_load ? applied_to(state.K) : nullptr;
  if (is_load && !applied) {
    const char* cure = "call apply(ch, K, f) first, or constrain(ch, A, f) for an operator";
    refuse_hanging_dofs(state.map, cure);
    refuse_untied_dofs(state.map, cure);
  }
  if (!state.current) state.update_setup();
  // The intermediate solutions of the Woodbury formula may be constant, so their errors must not be
  // measured against their variation.
  state.purpose = state.woodbury && purpose == Purpose::solution ? Purpose::correction : purpose;
  const double update_seconds = watch.seconds();
  if (applied) {
    state.load = f;
    if (first_not_finite(f) < 0) accept_load(*applied, *state.load);
  }
  const Vector<T>& load = applied ? *state.load : f;
  SolveResult result =
      state.woodbury ? state.woodbury->solve(load, u) : state.solve_stored(load, u);
  VectorAccess::origin(u) = detail::Origin{};
  if (applied && result.converged) complete_solution(*applied, load, u);
  f.context().fence();
  result.setup_seconds += update_seconds;
  result.solve_seconds = watch.seconds() - result.setup_seconds;
  if (!result.converged && state.options.throw_on_failure) throw SolverError(result.message);
  return result;
}

void detail::SolverAccess::expect_solves(LinearSolver<double>& solver, int count) {
  solver.state_->n_solves = count;
}

std::optional<Solver> detail::SolverAccess::method_with_setup(const LinearSolver<double>& solver) {
  const auto& state = *solver.state_;
  return state.current ? state.core->method_with_setup() : std::nullopt;
}

void detail::SolverAccess::apply_setup(LinearSolver<double>& solver, bool transposed,
                                       const Vector<double>& r, Vector<double>& z) {
  auto& state = *solver.state_;
  if (!state.scaling) return state.core->apply_setup(transposed, r, z);
  state.scaled_load = r;
  multiply(transposed ? state.scaling->columns : state.scaling->rows, *state.scaled_load);
  state.core->apply_setup(transposed, *state.scaled_load, z);
  multiply(transposed ? state.scaling->rows : state.scaling->columns, z);
}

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
  if (state_->core) state_->core->set_null_space(state_->null_vectors);
  update();
}

template <class T>
void LinearSolver<T>::set_near_null_space(std::vector<Vector<T>> modes) {
  for (const Vector<T>& x : modes) {
    detail::require_same_map(state_->map, x.map(), "K and a vector of its near null space");
  }
  state_->modes = std::move(modes);
  if (state_->core) state_->core->set_near_null_space(state_->modes);
  state_->discard_scaling();
}

template <class T>
void LinearSolver<T>::set_preconditioner(std::shared_ptr<Preconditioner<T>> preconditioner) {
  const Solver solver = state_->options.solver;
  if (preconditioner && (solver == Solver::direct || solver == Solver::petsc)) {
    throw InputError(
        text(detail::title(solver), " takes no preconditioner of yours; use the solver auto"));
  }
  state_->preconditioner = preconditioner
                               ? std::make_shared<EquilibratedPreconditioner<T>>(
                                     std::move(preconditioner), state_->K, state_->scaling)
                               : nullptr;
  state_->preconditioner_outdated = state_->core.has_value();
  if (state_->core) state_->core->set_preconditioner(state_->preconditioner);
  state_->discard_scaling();
}

template <class T>
void LinearSolver<T>::update() {
  state_->current = false;
  state_->checksum.reset();
  state_->preconditioner_outdated = true;
}

template <class T>
SolveResult LinearSolver<T>::solve(const Vector<T>& f, Vector<T>& u) {
  state_->check_arguments(f, u);
  {
    const detail::ScopedFlag solving(is_solving);
    const GlobalIndex checksum = detail::checksum(state_->K);
    if (std::exchange(state_->checksum, checksum) != checksum) state_->current = false;
  }
  return detail::SolverAccess::solve(*this, f, u, detail::Purpose::solution);
}

template SolveResult detail::SolverAccess::solve(LinearSolver<float>&, const Vector<float>&,
                                                 Vector<float>&, Purpose);
template SolveResult detail::SolverAccess::solve(LinearSolver<double>&, const Vector<double>&,
                                                 Vector<double>&, Purpose);
template class LinearSolver<float>;
template class LinearSolver<double>;

}  // namespace cementite
