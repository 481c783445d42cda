// Chooses a solver, judges its result and words its failures.

#include "cementite/fem/solvers/solve.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>

#include "cementite/core/error.hpp"
#include "cementite/fem/solvers/detail/krylov/cg.hpp"
#include "cementite/fem/solvers/detail/checks.hpp"
#include "cementite/fem/solvers/detail/direct.hpp"

namespace cementite {
namespace {

using detail::CgEnd;
using detail::text;

// What `automatic` factorises unasked: in 3D, up to about a minute's work.
constexpr GlobalIndex max_fallback_rows = 50'000;
constexpr GlobalIndex max_fallback_entries = 1'500'000;

template <class T>
constexpr bool single = std::is_same_v<T, float>;

template <class T>
std::string singular() {
  return text("K is singular to ", single<T> ? "single" : "double",
              " precision; check that a Dirichlet or convection condition fixes every body and "
              "every component",
              single<T> ? ", or use double precision" : "");
}

template <class T>
std::string unreachable() {
  return text("rounding allows no less; raise rtol", single<T> ? " or use double precision" : "");
}

constexpr const char* overflow = "the numbers overflowed; choose units that bring them nearer to 1";

void check_options(const SolverOptions& options) {
  if (options.rtol && !(*options.rtol > 0 && *options.rtol < 1)) {
    throw InputError(text("rtol is ", *options.rtol, ", but must lie between 0 and 1"));
  }
  if (options.max_iterations && *options.max_iterations < 0) {
    throw InputError(
        text("max_iterations is ", *options.max_iterations, ", but must be 0 or more"));
  }
}

template <class T>
SolveResult solve_directly(const CsrMatrix<T>& K, const Vector<T>& f, Vector<T>& u,
                           const SolverOptions& options) {
  const HostCsr<T> matrix = K.to_host();
  const std::vector<T> load = f.to_host();
  const auto solution = detail::solve_direct(
      matrix.offsets, matrix.columns,
      std::vector<double>(matrix.values.begin(), matrix.values.end()),
      std::vector<double>(load.begin(), load.end()), std::numeric_limits<T>::epsilon());
  if (!solution) throw SolverError("the direct solver failed: " + singular<T>());
  const Vector<T> result(f.map(), std::vector<T>(solution->begin(), solution->end()));
  u = result;  // copied, so that views of u stay good

  Vector<T> r(f.map());
  K.apply(u, r);
  axpby(1, f, -1, r);
  const double residual = norm(r) == 0 ? 0 : norm(r) / norm(f);
  if (!std::isfinite(residual)) throw SolverError(text("the direct solver failed: ", overflow));
  if (options.rtol && residual > *options.rtol) {
    throw SolverError(text("the direct solver left a relative residual of ", std::setprecision(3),
                           residual, " where ", *options.rtol, " was asked: ", unreachable<T>()));
  }
  return {Solver::direct, 0, residual};
}

template <class T>
std::string likely_cause(const detail::CgResult& result) {
  switch (result.end) {
    case CgEnd::out_of_iterations:
      return "the limit on iterations was reached; raise max_iterations or rtol, or use the direct "
             "solver";
    case CgEnd::indefinite:
      return "K is not positive definite; check the signs of the coefficients, or use the direct "
             "solver";
    case CgEnd::overflow:
      return overflow;
    default:
      return result.at_rounding_level ? unreachable<T>() : singular<T>();
  }
}

}  // namespace

template <class T>
SolveResult solve(const LinearOperator<T>& K, const Vector<T>& f, Vector<T>& u,
                  const SolverOptions& options) {
  detail::require_same_map(K.map(), f.map(), "K and f");
  detail::require_same_map(K.map(), u.map(), "K and u");
  if (&u == &f) throw InputError("u and f are one vector; solve needs two");
  check_options(options);
  const auto* matrix = dynamic_cast<const CsrMatrix<T>*>(&K);
  const bool direct = options.solver == Solver::direct;
  if (direct && !matrix) {
    throw InputError(
        "the direct solver needs the entries of a CsrMatrix, which this operator does not have; "
        "assemble a matrix, or use the solver cg");
  }
  const GlobalIndex n = K.map()->n_global();
  if (n == 0) return {direct ? Solver::direct : Solver::cg, 0, 0};

  Vector<T> diagonal = K.diagonal();
  detail::check_system(K, diagonal, f);
  if (direct) return solve_directly(*matrix, f, u, options);

  const bool may_fall_back = options.solver == Solver::automatic && matrix &&
                             n <= max_fallback_rows && matrix->nnz() <= max_fallback_entries;
  if (const std::string objection = detail::objection_to_cg(K, diagonal); !objection.empty()) {
    if (may_fall_back) return solve_directly(*matrix, f, u, options);
    throw SolverError(text("CG needs a symmetric positive definite matrix, but ", objection,
                           "; check the coefficients, or use the direct solver"));
  }
  if (norm(f) == 0) {
    u.fill(0);
    return {Solver::cg, 0, 0};
  }

  const double rtol = options.rtol.value_or(single<T> ? 1e-7 : 1e-10);
  const GlobalIndex enough = std::min<GlobalIndex>(1000 + 10 * n, std::numeric_limits<int>::max());
  const detail::CgResult result =
      detail::conjugate_gradients(K, std::move(diagonal), f, u, rtol,
                                  options.max_iterations.value_or(static_cast<int>(enough)));
  const bool good_enough =
      !options.rtol && result.end == CgEnd::stagnated && result.at_rounding_level;
  if (result.residual <= rtol || good_enough)
    return {Solver::cg, result.iterations, result.residual};
  if (may_fall_back && (result.end == CgEnd::indefinite || result.end == CgEnd::singular)) {
    return solve_directly(*matrix, f, u, options);
  }
  throw SolverError(text("CG did not converge: after ", result.iterations,
                         " iterations the relative residual is ", std::setprecision(3),
                         result.residual, " where ", rtol,
                         " was asked: ", likely_cause<T>(result)));
}

template SolveResult solve(const LinearOperator<float>&, const Vector<float>&, Vector<float>&,
                           const SolverOptions&);
template SolveResult solve(const LinearOperator<double>&, const Vector<double>&, Vector<double>&,
                           const SolverOptions&);

}  // namespace cementite
