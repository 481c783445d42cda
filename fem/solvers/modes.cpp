// Checks an eigenproblem, applies its constraints and builds its preconditioner. LOBPCG is given K
// + shift M, whose eigenvalues are shifted by as much. That matrix is positive definite even for an
// unsupported body, as multigrid and the factorisation require.

#include "cementite/fem/solvers/modes.hpp"

#include "cementite/fem/dofs/rigid_body_modes.hpp"
#include "cementite/fem/linalg/matrix_from_rows.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/amg.hpp"
#include "cementite/fem/solvers/eigenproblems/lobpcg.hpp"
#include "cementite/fem/solvers/krylov/monitor.hpp"
#include "cementite/fem/solvers/selection/costs.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite {
namespace {

using detail::text;
using Matrix = CsrMatrix<double>;

void check_request(int count, GlobalIndex n_free, const ModeOptions& options) {
  if (count < 1 || count > n_free) {
    throw InputError(text("cannot find ", count, " modes of a problem with ", n_free,
                          " free dofs; ask for at least 1, and no more than that"));
  }
  if (!(options.rtol > 0 && options.rtol < 1) || options.max_iterations < 1) {
    throw InputError(
        text("modes need an rtol between 0 and 1 and a max_iterations of 1 or more, but have ",
             options.rtol, " and ", options.max_iterations));
  }
}

// Tests whether y^T A x = x^T A y for two random vectors.
void check_symmetric(const Matrix& A, const char* name) {
  Vector<double> x(A.map()), y(A.map()), Ax(A.map()), Ay(A.map());
  detail::fill_with_noise(1, x);
  detail::fill_with_noise(2, y);
  A.apply(x, Ax);
  A.apply(y, Ay);
  if (!std::isfinite(norm(Ax))) throw SolverError(text(name, " holds NaN or infinity"));
  if (std::abs(dot(y, Ax) - dot(x, Ay)) <= 1e-8 * norm(Ax)) return;
  throw SolverError(text(name, " is not symmetric, as LOBPCG needs"));
}

void check_diagonal(const Vector<double>& diagonal, const char* name, const char* cure) {
  const double* d = diagonal.values().data();
  const GlobalIndex row = detail::first_where(
      *diagonal.map(), "Cementite::modes::diagonal",
      KOKKOS_LAMBDA(Index i) { return !(d[i] > 0); });
  if (row < 0) return;
  throw SolverError(
      text("the diagonal of ", name, " is not positive in row ", row, "; check ", cure));
}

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

Action make_preconditioner(const Matrix& K, const SolverOptions& options,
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
  const Amg<double> amg(K, options.amg);
  description = amg.description();
  return [amg](const Vector<double>& r, Vector<double>& z) { amg.apply(r, z); };
}

// Returns the geometric mean of K_ii / M_ii, which is of the order of the largest eigenvalues.
// Unlike an arithmetic mean, it is not dominated by a small stiff region.
double typical_ratio(const Matrix& K, const Matrix& M) {
  const Vector<double> stiffness = K.diagonal(), mass = M.diagonal();
  const auto k = stiffness.view(), m = mass.view();
  const auto [logs, count] = detail::sums_over<2>(
      *K.map(), "Cementite::modes::shift", KOKKOS_LAMBDA(Index i, double* sums) {
        if (!(k[i] > 0 && m[i] > 0)) return;
        sums[0] += ::log(k[i] / m[i]);
        sums[1] += 1;
      });
  return count > 0 ? std::exp(logs / count) : 0;
}

// Returns a copy of A with the homogeneous constraints applied, if there are any.
Matrix constrained_copy(Matrix A, const ConstraintHandler* constraints) {
  Vector<double> unused(A.map());
  if (constraints != nullptr) apply_zero(*constraints, A, unused);
  return A;
}

Modes find_modes(const Matrix& given_K, const Matrix& given_M, const ConstraintHandler* constraints,
                 int count, const ModeOptions& options) {
  detail::require_same_pattern(given_K, given_M, "K and M");
  detail::require_unconstrained(given_K, "lowest_modes needs K");
  detail::require_unconstrained(given_M, "lowest_modes needs M");
  const detail::Stopwatch watch;
  const GlobalIndex n_free =
      given_K.map()->n_global() - (constraints != nullptr ? constraints->n_constrained() : 0);
  check_request(count, n_free, options);
  check_symmetric(given_K, "K");
  check_symmetric(given_M, "M");
  const Matrix M = constrained_copy(given_M, constraints);
  check_diagonal(M.diagonal(), "M", "the density");
  // The shift is too small to slow convergence, but well above the preconditioner's rounding of K.
  const double typical = typical_ratio(given_K, given_M);
  const double shift = (options.linear.amg.single_precision ? 1e-6 : 1e-10) * typical;
  Matrix K = given_K;
  detail::add_matrices(shift, given_M, 1, K);
  K = constrained_copy(std::move(K), constraints);
  check_diagonal(K.diagonal(), "K", "its coefficients");

  std::string description;
  detail::Pencil pencil{K,
                        M,
                        make_preconditioner(K, options.linear, description),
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
  const auto dofs = detail::DofHandlerAccess::handler_of(K.map());
  const auto guesses = dofs ? rigid_body_modes(*dofs) : std::vector<Vector<double>>();
  K.context().fence();
  const double setup_seconds = watch.seconds();
  Modes modes = detail::lobpcg(pencil, guesses, count, options);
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

  // Computes the dependent dofs from their masters, with all prescribed values taken as 0.
  const detail::ConstraintSnapshot snapshot(constraints);
  for (Index j = 0; j < count; ++j) {
    Vector<double> mode = modes.vectors.column(j);
    detail::distribute(snapshot, mode, mode, false);
    modes.vectors.set_column(j, mode);
  }
  return modes;
}

}  // namespace cementite
