// Sets up and runs the direct solver, a Krylov method or PETSc, and translates its outcome into a
// SolveResult.

#include "cementite/fem/solvers/selection/methods.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/matrix_from_rows.hpp"
#include "cementite/fem/solvers/amg.hpp"
#include "cementite/fem/solvers/krylov/krylov.hpp"
#include "cementite/fem/solvers/petsc/petsc.hpp"
#include "cementite/fem/solvers/selection/costs.hpp"

namespace cementite::detail {
namespace {

// Sets the iteration limit and the stagnation window. With Jacobi, the residual may stay level for
// as many iterations as there are unknowns, so the window is long, though capped where `automatic`
// has other methods to try. A `strong` preconditioner such as multigrid gets a short window. If the
// user sets max_iterations, there is no test for stagnation.
Limits limits_for(const SolverOptions& options, const Goal& goal, double rtol, const Traits& traits,
                  const IndexMap& map, bool strong) {
  const auto capped = [](GlobalIndex count) {
    return static_cast<int>(std::min<GlobalIndex>(count, std::numeric_limits<int>::max()));
  };
  const GlobalIndex n = map.n_global();
  Limits limits{rtol, goal.max_iterations.value_or(capped(1000 + 10 * n))};
  const bool has_others = options.solver == Solver::automatic && traits.n_entries;
  const GlobalIndex slow = has_others ? std::min<GlobalIndex>(2 * n, 4000) : 2 * n;
  if (!goal.max_iterations) limits.stagnation_window = capped(strong ? 150 : 150 + slow);
  limits.accepts_rounding = !goal.rtol;
  if (map.communicator().rank() == 0) {
    limits.progress_after = options.progress_after;
    limits.log_every = options.log_every;
  }
  return limits;
}

template <class T>
std::vector<double> in_double(std::vector<T> values) {
  if constexpr (std::is_same_v<T, double>) {
    return values;
  } else {
    return {values.begin(), values.end()};
  }
}

// Makes a K with null gradients regular, by so little that refinement soon undoes it.
void raise_diagonal(HostRows<double>& rows, GlobalIndex first_row, double epsilon) {
  for (std::size_t i = 0; i + 1 < rows.offsets.size(); ++i) {
    for (GlobalIndex at = rows.offsets[i]; at < rows.offsets[i + 1]; ++at) {
      if (rows.columns[at] == first_row + static_cast<GlobalIndex>(i))
        rows.values[at] *= 1 + 4096 * epsilon;
    }
  }
}

BlockForm block_form_for(Solver solver) {
  const bool needs_symmetry = solver == Solver::cg || solver == Solver::minres;
  return needs_symmetry ? BlockForm::diagonal : BlockForm::triangular;
}

std::string blame_preconditioner(Stop stop) {
  return text("the preconditioner ",
              stop == Stop::indefinite ? "is not positive definite" : "gave NaN, infinity or zero",
              ", as happens when K is indefinite or singular; check the coefficients and the "
              "boundary conditions, or use the preconditioner jacobi or the direct solver");
}

}  // namespace

template <class T>
void Methods<T>::set_preconditioner(std::shared_ptr<Preconditioner<T>> preconditioner) {
  preconditioner_ = std::move(preconditioner);
  user_preconditioner_ = preconditioner_current_ = preconditioner_ != nullptr;
  kind_ = Preconditioning::none;
}

template <class T>
void Methods<T>::set_near_null_space(std::vector<Vector<T>> modes) {
  modes_ = std::move(modes);
  if (!user_preconditioner_) set_preconditioner(nullptr);
}

template <class T>
double Methods<T>::residual(const Vector<T>& f, const Vector<T>& u) {
  return find_residual(K_, f, u, workspace.first(1)[0]);
}

template <class T>
void Methods<T>::make_preconditioner(const Choice& choice) {
  set_preconditioner(nullptr);  // first, to free its memory
  form_ = block_form_for(choice.solver);
  if (choice.preconditioner == Preconditioning::amg) {
    preconditioner_ = std::make_shared<Amg<T>>(K_, options_.amg, modes_);
  } else if (choice.preconditioner == Preconditioning::block) {
    preconditioner_ = std::make_shared<BlockPreconditioner<T>>(
        K_, form_, std::vector<FieldBlock<T>>(), options_.amg);
  }
  kind_ = choice.preconditioner;
}

// Builds the chosen preconditioner, or updates the existing one for K's values.
template <class T>
void Methods<T>::prepare(Choice& choice, const Traits& traits) {
  const bool other_form = kind_ == Preconditioning::block && form_ != block_form_for(choice.solver);
  try {
    if (!user_preconditioner_ && (kind_ != choice.preconditioner || other_form)) {
      make_preconditioner(choice);
    } else if (preconditioner_ && !preconditioner_current_) {
      preconditioner_->update(K_);
    }
  } catch (const InputError& error) {
    const auto instead = fall_back_to_jacobi(choice, error.what(), options_, traits);
    if (!instead) throw;
    choice = *instead;
    make_preconditioner(choice);
  }
  preconditioner_current_ = true;
}

template <class T>
typename Methods<T>::Attempt Methods<T>::run_krylov(Choice& choice, const Goal& goal,
                                                    const SystemDiagnostics<T>& diagnostics,
                                                    const Vector<T>& f, Vector<T>& u) {
  SolveResult result{.solver = choice.solver, .method = title(choice.solver)};
  if (largest_magnitude(f) == 0) {
    u.fill(0);
    return {result};
  }
  const Stopwatch watch;
  std::string description;
  try {
    prepare(choice, diagnostics.traits);
    if (preconditioner_) description = preconditioner_->description();  // may finish a set-up
  } catch (const SolverError& error) {
    if (!user_preconditioner_) set_preconditioner(nullptr);
    result.stop = Stop::breakdown;
    result.residual = residual(f, u);
    result.message = error.what();
    return {result, true};
  }
  f.context().fence();  // for the clock
  result.setup_seconds = watch.seconds();
  const bool jacobi = kind_ == Preconditioning::jacobi;
  result.method += " with " + (preconditioner_ ? description
                               : jacobi        ? "Jacobi"
                                               : "no preconditioner");

  System<T> system(
      {K_, diagnostics.statistics, preconditioner_.get(), jacobi, diagnostics.null_space.vectors,
       diagnostics.null_space.left, options_.residual_only},
      workspace, f, u);
  const double rtol = goal.rtol.value_or(goal.slack * default_rtol<T>);
  Limits limits =
      limits_for(options_, goal, rtol, diagnostics.traits, *K_.map(), preconditioner_ != nullptr);
  limits.free_gauge = diagnostics.free_gauge;
  // The iteration goes on if the factors are singular, since it can then say more about the cause.
  bool gave_way = false;
  if (goal.may_give_way) {
    if (kind_ == Preconditioning::amg && diagnostics.traits.n_rows <= few_rows_to_analyse) {
      limits.ominous_growth = 3000;
    }
    limits.gives_way = [&](double iterations_left) {
      const Stopwatch factorising;
      // Measuring the error of a slow solve takes about as many iterations again.
      const double seconds = 2 * iterations_left * diagnostics.traits.n_solves *
                             iteration_seconds(choice, diagnostics.traits);
      gave_way = factorise(seconds, diagnostics) == Factored::regular;
      result.setup_seconds += factorising.seconds();
      return gave_way;
    };
  }
  Monitor monitor(result.method, limits);
  result.stop = iterate(choice.solver, options_.restart, system, monitor);
  if (gave_way) {
    choice = {Solver::direct, Preconditioning::none,
              text(title(choice.solver), " was slow in its first ", monitor.iterations(),
                   " iterations, and K is cheaper to factorise")};
    Attempt direct = run_direct(choice.max_seconds, rtol, diagnostics, f, u);
    direct.result.setup_seconds += result.setup_seconds;
    return direct;
  }
  result.iterations = monitor.iterations();
  result.residual = system.residual();
  const bool blamed = preconditioner_ && system.preconditioner_at_fault &&
                      result.stop != Stop::tolerance && result.stop != Stop::rounding;
  if (blamed) result.message = blame_preconditioner(result.stop);
  return {result, blamed};
}

// Brings the factors up to date, unless they are too costly.
template <class T>
Factored Methods<T>::factorise(double max_seconds, const SystemDiagnostics<T>& diagnostics) {
  if (factors_current_) return factored_;
  if (!is_worth_analysing(diagnostics.traits, max_seconds, factors_.least_seconds())) {
    return Factored::too_costly;
  }
  HostRows<T> rows = to_rows(matrix());
  std::vector<std::vector<double>> null_vectors;
  null_vectors.reserve(diagnostics.null_space.vectors.size());
  for (const Vector<T>& x : diagnostics.null_space.vectors) {
    null_vectors.push_back(in_double(x.to_host()));
  }
  HostRows<double> entries{std::move(rows.offsets), std::move(rows.columns),
                           in_double(std::move(rows.values))};
  if (diagnostics.free_gauge) raise_diagonal(entries, K_.map()->first_owned(), epsilon_of<T>);
  factored_ =
      factors_.factorise(std::move(entries), std::move(null_vectors), epsilon_of<T>, max_seconds);
  factors_current_ = factored_ != Factored::too_costly;
  return factored_;
}

template <class T>
Vector<T> Methods<T>::substitute(const Vector<T>& f) {
  const std::vector<double> solution = factors_.solve(in_double(f.to_host()));
  return {f.map(), std::vector<T>(solution.begin(), solution.end())};
}

template <class T>
typename Methods<T>::Attempt Methods<T>::run_direct(double max_seconds, double rtol,
                                                    const SystemDiagnostics<T>& diagnostics,
                                                    const Vector<T>& f, Vector<T>& u) {
  const Stopwatch watch;
  const Vectors<T> null_space(diagnostics.null_space.vectors);
  const Factored factored = factorise(max_seconds, diagnostics);
  const bool regular = factored == Factored::regular;
  SolveResult result{
      .solver = Solver::direct, .method = factors_.description(), .setup_seconds = watch.seconds()};
  if (regular) {
    const Vector<T> solution = substitute(f);
    u = solution;  // copied, so that views of u stay valid
    project_out(null_space, u);
  }
  if (regular && diagnostics.free_gauge) {
    Vector<T> r(f.map());
    for (double before = infinity, now = 0; (now = find_residual(K_, f, u, r)) < 0.8 * before;) {
      axpby(1, substitute(r), 1, u);
      before = now;
    }
  }
  result.residual = residual(f, u);
  // If the left null space is unknown, f could not be tested for consistency, so a large residual
  // is the only sign that there is no solution.
  const bool inconsistent =
      !diagnostics.null_space.left && result.residual > max(rtol, std::sqrt(epsilon_of<T>));
  result.stop = !regular || inconsistent          ? Stop::singular
                : !std::isfinite(result.residual) ? Stop::not_finite
                : result.residual <= rtol         ? Stop::tolerance
                                                  : Stop::rounding;
  return {result, false, factored == Factored::too_costly};
}

template <class T>
typename Methods<T>::Attempt Methods<T>::run_petsc(const Goal& goal,
                                                   const SystemDiagnostics<T>& diagnostics,
                                                   const Vector<T>& f, Vector<T>& u) {
  const PetscRequest request{options_.petsc_options, goal.rtol, goal.max_iterations,
                             diagnostics.traits.objection_to_cg().empty(), !goal.strict};
  const PetscResult petsc =
      solve_with_petsc<T>(matrix(), f, u, request, diagnostics.null_space.vectors, modes_);
  constexpr Stop stops[] = {Stop::tolerance, Stop::iteration_limit, Stop::stagnation,
                            Stop::breakdown};
  const SolveResult result{.solver = Solver::petsc,
                           .iterations = petsc.iterations,
                           .residual = petsc.residual,
                           .stop = stops[static_cast<int>(petsc.end)],
                           .method = text("PETSc's ", petsc.method, " with ", petsc.preconditioner),
                           .message = petsc.cause,
                           .setup_seconds = petsc.transfer_seconds + petsc.setup_seconds};
  return {.result = result, .tolerance_from_options = petsc.tolerance_from_options};
}

template <class T>
typename Methods<T>::Attempt Methods<T>::run(Choice& choice, const Goal& goal,
                                             const SystemDiagnostics<T>& diagnostics,
                                             const Vector<T>& f, Vector<T>& u) {
  Attempt attempt =
      choice.solver == Solver::direct
          ? run_direct(choice.max_seconds, goal.rtol.value_or(goal.slack * default_rtol<T>),
                       diagnostics, f, u)
      : choice.solver == Solver::petsc ? run_petsc(goal, diagnostics, f, u)
                                       : run_krylov(choice, goal, diagnostics, f, u);
  SolveResult& result = attempt.result;
  result.converged = result.stop == Stop::tolerance || result.stop == Stop::rounding;
  if (!result.converged && result.message.empty()) {
    result.message = likely_cause(result.stop, result.solver, is_single<T>);
  }
  return attempt;
}

template class Methods<float>;
template class Methods<double>;

}  // namespace cementite::detail
