#pragma once

// Newmark's method for linear problems of second order in time, such as elastodynamics.

#include <memory>
#include <type_traits>

#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/solvers/linear_solver.hpp"
#include "cementite/fem/solvers/time_dependent_load.hpp"

namespace cementite {

/// The defaults give the trapezoidal rule, which conserves energy. The method is unconditionally
/// stable if 2 beta >= gamma. Otherwise, a step above the stability limit throws a SolverError.
/// With beta = 0 and gamma = 0.5, it is the method of central differences.
struct NewmarkOptions {
  double beta = 0.25;
  double gamma = 0.5;  ///< above 0.5, it damps high frequencies but is only of first order

  /// The options of each step's linear solve, whose tolerance applies to the acceleration.
  SolverOptions linear = {};
};

/// Integrates M a + C v + K u = f(t) under constraints, with one linear solver for all steps.
///
/// The matrices must have the same sparsity pattern, and no constraints applied. The stepper keeps
/// references to them and to u and v, detects changes of their values, and updates u and v in
/// place. The velocity and acceleration of a prescribed dof are finite differences of its values,
/// which are evaluated up to two steps ahead.
template <class T = double>
class Newmark {
 public:
  /// Starts at `constraints.time()`, and writes the prescribed values into u. Throws an InputError
  /// if gamma < 0.5 or beta < 0, or if M, K, u and v do not match.
  Newmark(const ConstraintHandler& constraints, const CsrMatrix<T>& M, const CsrMatrix<T>& K,
          std::type_identity_t<TimeDependentLoad<T>> f, Vector<T>& u, Vector<T>& v,
          const NewmarkOptions& options = {});

  Newmark(Newmark&&) noexcept;
  Newmark& operator=(Newmark&&) noexcept;
  ~Newmark();

  /// Sets the damping matrix, which is otherwise zero, and keeps a reference to it.
  void set_damping(const CsrMatrix<T>& C);
  void set_damping(const CsrMatrix<T>&&) = delete;

  /// Computes the acceleration from the equation of motion at time(); dt is the step of the finite
  /// differences. `step` calls this at first, and after u, v or a matrix has changed. Call it
  /// yourself after a jump in the load.
  SolveResult start(double dt);

  /// Advances u, v and the constraints to time() + dt, and returns the result of the linear solve.
  /// A failed step throws a SolverError, and leaves u, v and time() unchanged.
  SolveResult step(double dt);

  [[nodiscard]] double time() const;

  /// Returns the acceleration at time(), which is zero before the first `start` or `step`.
  [[nodiscard]] const Vector<T>& acceleration() const;

  /// Returns the solver for M + gamma dt C + beta dt^2 K. A preconditioner that you give it is
  /// updated with that matrix.
  [[nodiscard]] LinearSolver<T>& linear_solver();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cementite
