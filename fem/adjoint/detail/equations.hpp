#pragma once

// Solves the equations of one step, and then their adjoint.

#include <functional>
#include <memory>

#include "cementite/fem/solvers/newton.hpp"

namespace cementite {
struct AdjointWork;
struct FunctionalOptions;
}  // namespace cementite

namespace cementite::detail {

/// What both kinds of solver refer to.
struct EquationSetup {
  ConstraintHandler constraints;
  Vector<double>& u;
  AdjointWork& work;

  /// Adds the residual at u to r, and the tangent to K unless that is null.
  std::function<void(CsrMatrix<double>* K, Vector<double>& r)> add_terms;
};

class Equations {
 public:
  virtual ~Equations() = default;

  /// Solves for u, from its present values. Throws a SolverError if that fails.
  virtual void solve(double time) = 0;

  /// Returns C x, where Cᵀ Kᵀ C x = Cᵀ b and K is the tangent at the solution of the last solve.
  [[nodiscard]] virtual Vector<double> solve_adjoint(Vector<double> b) = 0;
};

/// With a matrix. `symmetric` says whether the tangent is known to be so.
std::unique_ptr<Equations> make_assembled_equations(EquationSetup setup,
                                                    const FunctionalOptions& options,
                                                    bool symmetric);

/// For a linear, symmetric problem, by a solver of its constrained operator.
std::unique_ptr<Equations> make_operator_equations(EquationSetup setup,
                                                   LinearSolver<double> solver);

}  // namespace cementite::detail
