#pragma once

#include <memory>
#include <type_traits>

#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/solvers/linear_solver.hpp"
#include "cementite/fem/solvers/time_dependent_load.hpp"

namespace cementite {

struct ThetaOptions {
  /// 1 is backward Euler, 0.5 Crank-Nicolson and 0 forward Euler. Below 0.5, a step that is
  /// too long to be stable is refused.
  double theta = 1;

  /// Its tolerance applies to the change of u in a step.
  SolverOptions linear = {};
};

/// Steps M du/dt + K u = f(t) under constraints, with one linear solver for all steps.
///
/// M and K have one pattern, and no constraints applied to them. It refers to them and to u,
/// follows their values, and changes u in place.
template <class T = double>
class ThetaMethod {
 public:
  /// Starts at the time of the constraints, and puts their values into u.
  ThetaMethod(const ConstraintHandler& constraints, const CsrMatrix<T>& M, const CsrMatrix<T>& K,
              std::type_identity_t<TimeDependentLoad<T>> f, Vector<T>& u,
              const ThetaOptions& options = {});

  ThetaMethod(ThetaMethod&&) noexcept;
  ThetaMethod& operator=(ThetaMethod&&) noexcept;
  ~ThetaMethod();

  /// Takes u and the constraints to time() + dt. A step that fails is a SolverError, and leaves u
  /// and time() as they were. If nothing drives a change, the result has no method.
  SolveResult step(double dt);

  [[nodiscard]] double time() const;

  /// Has the next step set up anew, as it does by itself once M or K has changed.
  void update();

  /// That of M / dt + theta K. A preconditioner given to it is updated with that matrix.
  [[nodiscard]] LinearSolver<T>& linear_solver();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cementite
