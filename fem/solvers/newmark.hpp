#pragma once

#include <memory>
#include <type_traits>

#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/solvers/linear_solver.hpp"
#include "cementite/fem/solvers/time_dependent_load.hpp"

namespace cementite {

/// The defaults are the trapezoidal rule, which keeps the energy. Steps of any length are stable if
/// 2 beta >= gamma; else one that is too long is refused. With beta = 0, it is the method of
/// central differences.
struct NewmarkOptions {
  double beta = 0.25;
  double gamma = 0.5;  ///< more damps the highest frequencies, but is only of first order

  /// Its tolerance applies to the acceleration.
  SolverOptions linear = {};
};

/// Steps M a + C v + K u = f(t) under constraints, with one linear solver for all steps.
///
/// The matrices have one pattern, and no constraints applied to them. It refers to them and to u
/// and v, follows their values, and changes u and v in place. Prescribed dofs get their velocity
/// and acceleration from differences of their values, which are asked for up to two steps ahead.
template <class T = double>
class Newmark {
 public:
  /// Starts at the time of the constraints, and puts their values into u.
  Newmark(const ConstraintHandler& constraints, const CsrMatrix<T>& M, const CsrMatrix<T>& K,
          std::type_identity_t<TimeDependentLoad<T>> f, Vector<T>& u, Vector<T>& v,
          const NewmarkOptions& options = {});

  Newmark(Newmark&&) noexcept;
  Newmark& operator=(Newmark&&) noexcept;
  ~Newmark();

  /// Without it, C is 0.
  void set_damping(const CsrMatrix<T>& C);
  void set_damping(const CsrMatrix<T>&&) = delete;

  /// Finds the acceleration that meets the equation now, for steps of about dt. A step does this
  /// itself at first, and once u, v or a matrix has changed; call it after a jump in the load.
  SolveResult start(double dt);

  /// Takes u, v and the constraints to time() + dt. A step that fails is a SolverError, and leaves
  /// the motion and time() as they were.
  SolveResult step(double dt);

  [[nodiscard]] double time() const;

  /// Zeros, until it has started.
  [[nodiscard]] const Vector<T>& acceleration() const;

  /// That of M + gamma dt C + beta dt^2 K. A preconditioner given to it is updated with that
  /// matrix.
  [[nodiscard]] LinearSolver<T>& linear_solver();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cementite
