#include "radiation.hpp"

namespace heat {

using namespace cementite;
using command::Run;

namespace {

/// Returns K + a M.
CsrMatrix<double> add_scaled(CsrMatrix<double> K, double a, const CsrMatrix<double>& M) {
  const double* from = M.view().values;
  double* to = K.view().values;
  Kokkos::parallel_for(
      "add_scaled",
      Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<GlobalIndex>>(K.context().space(), 0,
                                                                          K.pattern()->nnz()),
      KOKKOS_LAMBDA(GlobalIndex k) { to[k] += a * from[k]; });
  return K;
}

/// Makes r = A u + R(u) - b, and its derivative.
void linearize(const Problem& problem, const CsrMatrix<double>& A, const Vector<double>& b,
               const Vector<double>& u, CsrMatrix<double>& tangent, Vector<double>& r) {
  tangent = A;
  A.apply(u, r);
  axpby(-1, b, 1, r);
  for (const Radiator& radiator : problem.radiation.radiators)
    add_radiation(problem, radiator, u, tangent, r);
}

/// Solves A u + R(u) = b, from the present u.
SolveResult find_balance(const Run& run, const Problem& problem,
                         const ConstraintHandler& constraints, const CsrMatrix<double>& A,
                         const Vector<double>& b, CsrMatrix<double>& tangent, Vector<double>& u) {
  // From far above the solution, each iteration takes only a quarter off the temperature.
  const NewtonOptions options{
      .rtol = run.solver_options().rtol, .max_iterations = 100, .linear = run.solver_options()};
  const auto assemble = [&](CsrMatrix<double>& J, Vector<double>& r, double) {
    linearize(problem, A, b, u, J, r);
  };
  const NewtonResult result = Newton(constraints, tangent, u, assemble, options).solve();

  // A slight undershoot next to a boundary at absolute zero is the mesh's, not the problem's.
  const double zero = problem.radiation.absolute_zero;
  if (const double coldest = minimum(u); coldest - zero < -0.01 * (maximum(u) - zero)) {
    throw SolverError(
        command::text("the temperature falls to ", coldest,
                      ", which is below absolute zero; check that no more heat is drawn "
                      "off than can flow in, or refine the mesh and the time step"));
  }
  const double first = result.residuals.front();
  return {.iterations = result.linear_iterations,
          .residual = first > 0 ? result.residuals.back() / first : 0,
          .method = "Newton's method"};
}

/// The hottest temperature that is given, or else the one that would radiate the whole load. Near
/// absolute zero, radiation alone leaves the tangent singular.
double first_guess(const Options& options, const Problem& problem, const Vector<double>& f,
                   CsrMatrix<double>& scratch) {
  const double zero = problem.radiation.absolute_zero;
  double hottest = zero;
  for (const FixedTemperature& fixed : options.fixed) hottest = std::max(hottest, fixed.value);
  for (const Exchange& exchange : problem.exchanges) {
    if (exchange.transfer > 0) hottest = std::max(hottest, exchange.ambient);
  }
  const bool anchored = hottest > zero;
  double emission = 0;
  for (const auto& [set, emissivity, ambient] : problem.radiation.radiators) {
    hottest = std::max(hottest, ambient);
    emission += emissivity * problem.stefan_boltzmann() * sum(nodal_areas(problem, set, scratch));
  }
  if (anchored || !(emission > 0)) return hottest;
  return std::max(hottest, zero + std::pow(std::abs(sum(f)) / emission, 0.25));
}

}  // namespace

void solve_radiating(Run& run, const Options& options, const Problem& problem,
                     const ConstraintHandler& constraints, const CsrMatrix<double>& K,
                     const Vector<double>& f, Vector<double>& u) {
  CsrMatrix<double> tangent(K.pattern());
  if (!run.recall_solution(problem.dofs, u)) u.fill(first_guess(options, problem, f, tangent));
  apply(constraints, u);
  run.note_system(K);
  run.note_solve(find_balance(run, problem, constraints, K, f, tangent, u));
}

// With g(u) = K u + R(u) - f, a step from v solves M (u - v) / dt + θ g(u) + (1 - θ) g(v) = 0.
// Divided by θ, that is A u + R(u) = b.
std::function<SolveResult()> radiating_stepper(const Run& run, const Stepping& stepping,
                                               const Problem& problem,
                                               const ConstraintHandler& constraints,
                                               const CsrMatrix<double>& M,
                                               const CsrMatrix<double>& K, const Vector<double>& f,
                                               Vector<double>& u) {
  const double theta = stepping.theta;
  const double rate = 1 / (theta * stepping.dt);
  return [&, theta, rate, A = add_scaled(K, rate, M),
          tangent = CsrMatrix<double>(K.pattern())]() mutable {
    Vector<double> b(u.map());
    M.apply(u, b);
    axpby(1, f, rate, b);
    if (theta < 1) {
      Vector<double> g(u.map());
      linearize(problem, K, f, u, tangent, g);
      axpby(1 - 1 / theta, g, 1, b);
    }
    return find_balance(run, problem, constraints, A, b, tangent, u);
  };
}

}  // namespace heat
