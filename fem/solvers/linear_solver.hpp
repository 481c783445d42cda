#pragma once

// A linear solver that keeps its set-up from one right-hand side to the next.

#include <memory>
#include <vector>

#include "cementite/fem/solvers/options.hpp"
#include "cementite/fem/solvers/preconditioner.hpp"

namespace cementite {
namespace detail {
struct SolverAccess;
}

/// Solves K u = f for a sequence of right-hand sides, and reuses its preconditioner or
/// factorisation. The first solve does the set-up, and a later solve repeats it if a checksum shows
/// that K's values have changed.
template <class T = double>
class LinearSolver {
 public:
  /// Keeps a reference to K, which must outlive the solver. Throws an InputError if the options are
  /// invalid, or name a solver that needs a CsrMatrix and K is not one.
  explicit LinearSolver(const LinearOperator<T>& K, const SolverOptions& options = {});
  explicit LinearSolver(const LinearOperator<T>&&, const SolverOptions& = {}) = delete;

  LinearSolver(LinearSolver&&) noexcept;
  LinearSolver& operator=(LinearSolver&&) noexcept;
  ~LinearSolver();

  /// Declares vectors that span the null space of K. Solutions are orthogonal to them. A vector
  /// that K does not map to zero makes the next solve throw an InputError.
  void set_null_space(std::vector<Vector<T>> vectors);

  /// Gives multigrid its near null space, such as the rigid-body modes, for a K that has no dof
  /// handler to derive it from.
  void set_near_null_space(std::vector<Vector<T>> modes);

  /// Replaces the preconditioner that the options name; a null pointer restores that one. Throws an
  /// InputError if the solver is `direct` or `petsc`.
  void set_preconditioner(std::shared_ptr<Preconditioner<T>> preconditioner);

  /// Forces the next solve to repeat the set-up, as a change of K's values does. Whatever depends
  /// only on the sparsity pattern is kept.
  void update();

  /// Solves K u = f with u as the initial guess, and fails as the free function `solve` does.
  SolveResult solve(const Vector<T>& f, Vector<T>& u);

 private:
  friend struct detail::SolverAccess;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cementite
