// Checks an eigenproblem, and makes it definite. LOBPCG then sees K + shift M, whose eigenvalues
// are K's plus the shift, so that multigrid or a factorisation can take a free body too.

#include "cementite/fem/solvers/modes.hpp"

#include "cementite/fem/dofs/rigid_body_modes.hpp"
#include "cementite/fem/linalg/detail/reduce.hpp"
#include "cementite/fem/solvers/amg.hpp"
#include "cementite/fem/solvers/detail/krylov/monitor.hpp"
#include "cementite/fem/solvers/detail/lobpcg.hpp"
#include "cementite/fem/solvers/detail/stepping.hpp"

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

void divide(const Vector<double>& x, const Vector<double>& divisors, Vector<double>& y) {
  const double* from = x.values().data();
  const double* d = divisors.values().data();
  double* to = y.values().data();
  detail::for_each(
      x.context().space(), "Cementite::modes::jacobi", x.size(),
      KOKKOS_LAMBDA(Index i) { to[i] = from[i] / d[i]; });
}

using Action = std::function<void(const Vector<double>&, Vector<double>&)>;

// A solver says what it is only once it has run.
Action make_preconditioner(const Matrix& K, SolverOptions options, std::string& description) {
  const Preconditioning kind = options.preconditioner;
  if (options.solver != Solver::automatic || kind == Preconditioning::block) {
    if (options.solver != Solver::direct) options.rtol = options.rtol.value_or(1e-2);
    options.throw_on_failure = false;
    options.null_space = NullSpace::none;
    const auto solver = std::make_shared<LinearSolver<double>>(K, options);
    return [solver, &description](const Vector<double>& r, Vector<double>& z) {
      z.fill(0);
      const SolveResult result = solver->solve(r, z);
      description = result.method;
      const bool only_inexact = result.stop == Stop::rounding ||
                                result.stop == Stop::iteration_limit ||
                                result.stop == Stop::stagnation;
      if (!result.converged && !only_inexact) throw SolverError(result.message);
    };
  }
  if (kind == Preconditioning::none) {
    description = "no preconditioner";
    return [](const Vector<double>& r, Vector<double>& z) { z = r; };
  }
  if (kind == Preconditioning::jacobi ||
      (kind == Preconditioning::automatic && !detail::objection_to_amg(K).empty())) {
    description = "Jacobi";
    return [d = K.diagonal()](const Vector<double>& r, Vector<double>& z) { divide(r, d, z); };
  }
  const Amg<double> amg(K, options.amg);
  description = amg.description();
  return [amg](const Vector<double>& r, Vector<double>& z) { amg.apply(r, z); };
}

// The shift is a share of the largest eigenvalues: too small to slow the search, but well above
// what the preconditioner's rounding makes of K.
Modes find_modes(Matrix K, const Matrix& M, const ConstraintHandler* constraints, int count,
                 const ModeOptions& options) {
  const detail::Stopwatch watch;
  const GlobalIndex n_free =
      K.map()->n_global() - (constraints != nullptr ? constraints->n_constrained() : 0);
  check_request(count, n_free, options);
  check_symmetric(K, "K");
  check_symmetric(M, "M");
  check_diagonal(M.diagonal(), "M", "the density");
  check_diagonal(K.diagonal(), "K", "its coefficients");
  const double share = options.linear.amg.single_precision ? 1e-6 : 1e-10;
  const double shift = share * sum(K.diagonal()) / sum(M.diagonal());
  detail::add_matrices(shift, M, 1, K);

  std::string description;
  const detail::Pencil pencil{K, M, make_preconditioner(K, options.linear, description),
                              constraints != nullptr ? constraints->view().constrained : nullptr,
                              n_free};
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
  detail::require_same_pattern(K, M, "K and M");
  return find_modes(K, M, nullptr, count, options);
}

Modes lowest_modes(const ConstraintHandler& constraints, const Matrix& K, const Matrix& M,
                   int count, const ModeOptions& options) {
  detail::require_same_pattern(K, M, "K and M");
  Matrix held_K = K;
  Matrix held_M = M;
  Vector<double> prescribed(K.map());
  apply_zero(constraints, held_K, prescribed);
  apply_zero(constraints, held_M, prescribed);
  Modes modes = find_modes(std::move(held_K), held_M, &constraints, count, options);

  // Tied dofs follow, without what `apply` adds for the prescribed values.
  apply(constraints, prescribed);
  for (Index j = 0; j < count; ++j) {
    Vector<double> mode = modes.vectors.column(j);
    apply(constraints, mode);
    axpby(-1, prescribed, 1, mode);
    modes.vectors.set_column(j, mode);
  }
  return modes;
}

}  // namespace cementite
