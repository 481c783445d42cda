#pragma once

// The theta method for linear problems of first order in time, such as heat conduction.

#include <memory>
#include <type_traits>

#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/solvers/linear_solver.hpp"
#include "cementite/fem/solvers/time_dependent_load.hpp"

namespace cementite {

struct ThetaOptions {
  /// 1 is backward Euler, 0.5 is Crank-Nicolson and 0 is forward Euler. Below 0.5, a step above the
  /// stability limit throws a SolverError.
  double theta = 1;

  /// The options of each step's linear solve, whose tolerance applies to the increment of u.
  SolverOptions linear = {};
};

/// Integrates M du/dt + K u = f(t) under constraints, with one linear solver for all steps.
///
/// M and K must have the same sparsity pattern, and no constraints applied. The stepper keeps
/// references to M, K and u, detects changes of their values, and updates u in place.
template <class T = double>
class ThetaMethod {
 public:
  /// Starts at `constraints.time()`, and writes the prescribed values into u. Throws an InputError
  /// if theta is outside [0, 1], or if M, K and u do not match.
  ThetaMethod(const ConstraintHandler& constraints, const CsrMatrix<T>& M, const CsrMatrix<T>& K,
              std::type_identity_t<TimeDependentLoad<T>> f, Vector<T>& u,
              const ThetaOptions& options = {});

  ThetaMethod(ThetaMethod&&) noexcept;
  ThetaMethod& operator=(ThetaMethod&&) noexcept;
  ~ThetaMethod();

  /// Advances u and the constraints to time() + dt, and returns the result of the linear solve. If
  /// the right-hand side is zero, nothing is solved and `method` is empty. A failed step throws a
  /// SolverError, and leaves u and time() unchanged.
  SolveResult step(double dt);

  [[nodiscard]] double time() const;

  /// Forces the next step to rebuild its matrix and preconditioner, as a change of M or K does.
  void update();

  /// Returns the solver for M / dt + theta K. A preconditioner that you give it is updated with
  /// that matrix.
  [[nodiscard]] LinearSolver<T>& linear_solver();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cementite
