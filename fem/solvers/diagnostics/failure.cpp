// The texts that explain a failed solve: what happened, its likely cause and a remedy.

#include "cementite/fem/solvers/diagnostics/failure.hpp"

#include <iomanip>

#include "cementite/core/error.hpp"

namespace cementite::detail {

std::string title(Solver solver) {
  constexpr const char* titles[] = {"auto",   "CG",     "the direct solver", "GMRES",
                                    "FGMRES", "MINRES", "BiCGStab",          "PETSc"};
  return titles[static_cast<int>(solver)];
}

std::string likely_cause(Stop stop, Solver solver, bool single) {
  const bool restarted = solver == Solver::gmres || solver == Solver::fgmres;
  switch (stop) {
    case Stop::rounding:
      return text("rounding allows no less; raise rtol", single ? " or use double precision" : "");
    case Stop::iteration_limit:
      return "the limit on iterations was reached; raise max_iterations or rtol, or use the direct "
             "solver";
    case Stop::stagnation:
      return text(
          "the residual has stopped falling, so K is singular or the preconditioner does not suit "
          "it; check that the boundary conditions fix every body and every component, or ",
          restarted ? "raise restart" : "set max_iterations to go on",
          ", or use the direct solver");
    case Stop::breakdown:
      return "the method broke down on a division by zero, as it may if K is singular or "
             "indefinite; use the solver gmres or the direct solver";
    case Stop::singular:
      return text("K is singular to ", single ? "single" : "double",
                  " precision; check that a Dirichlet or convection condition fixes every body and "
                  "every component, or declare the null space",
                  single ? ", or use double precision" : "");
    case Stop::indefinite:
      return "K is not positive definite; check the signs of the coefficients, or use the solver "
             "minres or the direct solver";
    case Stop::not_finite:
      return "the numbers overflowed; choose units that bring them nearer to 1";
    default:
      return {};
  }
}

Failure too_few_digits(const std::string& field, double error, bool single) {
  return {Stop::ill_conditioned,
          text("the problem is too ill-conditioned for ", single ? "single" : "double",
               " precision: rounding may change ", field, " by ", std::setprecision(2), error,
               " of its size or its variation; ", single ? "use double precision, or " : "",
               "lessen the contrast between materials, mend slivers, hold the body more firmly or "
               "subtract a large offset")};
}

std::string not_converged_message(const SolveResult& result, double rtol,
                                  const std::string& cause) {
  if (result.solver != Solver::direct) {
    return text(title(result.solver), " did not converge: after ", result.iterations,
                " iterations the relative residual is ", std::setprecision(3), result.residual,
                " where ", rtol, " was asked: ", cause);
  }
  if (result.stop != Stop::rounding) return "the direct solver failed: " + cause;
  return text("the direct solver left a relative residual of ", std::setprecision(3),
              result.residual, " where ", rtol, " was asked: ", cause);
}

}  // namespace cementite::detail
