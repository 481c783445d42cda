// Checks an eigenproblem, applies its constraints and builds its preconditioner. LOBPCG is given K
// + shift M, whose eigenvalues are shifted by as much. That matrix is positive definite even for an
// unsupported body, as multigrid and the factorisation require.

#include "cementite/fem/solvers/modes.hpp"

#include <algorithm>

#include "cementite/fem/dofs/rigid_body_modes.hpp"
#include "cementite/fem/linalg/matrix_from_rows.hpp"
#include "cementite/fem/solvers/amg.hpp"
#include "cementite/fem/solvers/eigenproblems/lobpcg.hpp"
#include "cementite/fem/solvers/eigenproblems/pencil.hpp"
#include "cementite/fem/solvers/eigenproblems/positive_modes.hpp"
#include "cementite/fem/solvers/krylov/monitor.hpp"
#include "cementite/fem/solvers/multigrid/hierarchy.hpp"
#include "cementite/fem/solvers/selection/costs.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite {
namespace {

using Matrix = CsrMatrix<double>;

using Action = std::function<void(const Vector<double>&, Vector<double>&)>;

// Returns a preconditioner that runs a linear solver, and sets `description` each time, since the
// method is known only after a solve.
Action solve_with(const Matrix& K, SolverOptions options, std::string& description) {
  options.rtol = options.rtol.value_or(1e-2);
  options.throw_on_failure = false;
  options.null_space = NullSpace::none;
  const auto solver = std::make_shared<LinearSolver<double>>(K, options);
  return [solver, &description](const Vector<double>& r, Vector<double>& z) {
    z.fill(0);
    const SolveResult result =
        detail::SolverAccess::solve(*solver, r, z, detail::Purpose::preconditioner);
    description = result.method;
    const bool only_inexact = result.stop == Stop::rounding ||
                              result.stop == Stop::iteration_limit ||
                              result.stop == Stop::stagnation;
    if (!result.converged && !only_inexact) throw SolverError(result.message);
  };
}

// Where the search removes the gradients, a correction in their space would only be taken out
// again.
Action make_preconditioner(const Matrix& K, const SolverOptions& options, bool removes_gradients,
                           std::string& description) {
  const Preconditioning kind = options.preconditioner;
  if (options.solver != Solver::automatic || kind == Preconditioning::block ||
      detail::dense_constraints_of(K) != nullptr) {
    return solve_with(K, options, description);
  }
  if (kind == Preconditioning::none) {
    description = "no preconditioner";
    return [](const Vector<double>& r, Vector<double>& z) { z = r; };
  }
  if (kind == Preconditioning::jacobi ||
      (kind == Preconditioning::automatic && !detail::objection_to_amg(K).empty())) {
    description = "Jacobi";
    return [d = K.diagonal()](const Vector<double>& r, Vector<double>& z) {
      z = r;
      detail::divide(d, z);
    };
  }
  if (removes_gradients && detail::objection_to_amg(K).empty()) {
    const DofHandlerBase dofs = detail::DofHandlerAccess::handler_of(K.map()).value();
    detail::Unknowns edges = detail::field_unknowns<double>(dofs, dofs.fields()[0]);
    edges.corrections = detail::Corrections::without_potentials;
    const auto cycle = std::make_shared<detail::Hierarchy<double>>(edges, options.amg);
    cycle->update(K);
    description = "auxiliary-space AMG";
    return [cycle](const Vector<double>& r, Vector<double>& z) { cycle->apply(r, z); };
  }
  const Amg<double> amg(K, options.amg);
  description = amg.description();
  return [amg](const Vector<double>& r, Vector<double>& z) { amg.apply(r, z); };
}

Modes find_modes(const Matrix& given_K, const Matrix& given_M, const ConstraintHandler* constraints,
                 int count, const ModeOptions& options) {
  const detail::Stopwatch watch;
  const GlobalIndex n_free =
      detail::check_pencil(given_K, given_M, constraints, count, options, "lowest_modes", "M");
  const Matrix M = detail::constrained_copy(given_M, constraints);
  detail::check_diagonal(M, "M", "the density");
  const auto dofs = detail::DofHandlerAccess::handler_of(M.map());
  const bool has_edges =
      dofs && std::ranges::count(dofs->fields(), Family::nedelec, &FieldInfo::family) > 0;
  // The shift is too small to slow convergence, but well above the preconditioner's rounding of K.
  // An edge field needs a larger one, or the preconditioner would return little but zero modes.
  const double typical = detail::typical_ratio(given_K, given_M);
  const double shift =
      std::max((options.linear.amg.single_precision ? 1e-6 : 1e-10) * typical,
               has_edges ? 1e-2 * detail::quotient_of_rotation(*dofs, given_K, given_M) : 0);
  Matrix K = given_K;
  detail::add_matrices(shift, given_M, 1, K);
  K = detail::constrained_copy(std::move(K), constraints);
  detail::check_diagonal(K, "K", "its coefficients");

  std::vector<detail::NullPotentials> null;
  if (has_edges)
    null = detail::find_null_potentials(detail::constrained_copy(given_K, constraints));

  std::string description;
  detail::Pencil pencil{K,
                        M,
                        make_preconditioner(K, options.linear, !null.empty(), description),
                        constraints != nullptr ? constraints->view().constrained : nullptr,
                        n_free,
                        typical,
                        shift,
                        {}};
  // With dense constraints the preconditioner is a linear solver, which factorises by itself.
  bool may_factorise = options.linear.solver == Solver::automatic &&
                       options.linear.preconditioner == Preconditioning::automatic &&
                       detail::dense_constraints_of(K) == nullptr;
  const detail::Traits traits = detail::sizes_of<double>(K);
  detail::DirectSolver factors(K.map()->communicator());
  pencil.factorise = [&](double cycles) -> detail::DirectSolver* {
    const double seconds =
        std::isinf(cycles)
            ? detail::last_resort_seconds
            : cycles * detail::iteration_seconds({Solver::cg, Preconditioning::amg}, traits);
    if (!may_factorise || !is_worth_analysing(traits, seconds, factors.least_seconds()))
      return nullptr;
    const auto outcome = factors.factorise(to_rows(K), {}, detail::epsilon_of<double>, seconds);
    may_factorise = outcome == detail::Factored::too_costly;
    if (outcome != detail::Factored::regular) return nullptr;
    description = factors.description();
    return &factors;
  };
  const bool nodal = dofs && !detail::is_piola(dofs->fields()[0]);
  const auto guesses = nodal ? rigid_body_modes(*dofs) : std::vector<Vector<double>>();
  K.context().fence();
  const double setup_seconds = watch.seconds();
  Modes modes = has_edges ? detail::positive_modes(pencil, null, count, options)
                          : detail::lobpcg(pencil, guesses, count, options);
  for (double& value : modes.eigenvalues) value -= shift;
  modes.method = description.empty() ? "LOBPCG" : "LOBPCG with " + description;
  modes.setup_seconds = setup_seconds;
  return modes;
}

}  // namespace

Modes lowest_modes(const Matrix& K, const Matrix& M, int count, const ModeOptions& options) {
  return find_modes(K, M, nullptr, count, options);
}

Modes lowest_modes(const ConstraintHandler& constraints, const Matrix& K, const Matrix& M,
                   int count, const ModeOptions& options) {
  Modes modes = find_modes(K, M, &constraints, count, options);
  detail::complete_modes(constraints, modes.vectors);
  return modes;
}

}  // namespace cementite
