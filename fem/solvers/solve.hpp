#pragma once

// Solves one linear system. For several right-hand sides with one matrix, use LinearSolver.

#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/solvers/options.hpp"

namespace cementite {

/// Solves K u = f. A Krylov method takes u as its initial guess, unless zero has a smaller
/// residual. If constraints have been applied to K, the dependent dofs of u are computed from their
/// masters.
///
/// Throws a SolverError if the system is singular or holds NaN, if the solve misses its tolerance,
/// or if rounding leaves a field fewer than three correct digits. The contents of u are then
/// meaningless. Invalid options, or vectors that do not match K, throw an InputError.
template <class T>
SolveResult solve(const LinearOperator<T>& K, const Vector<T>& f, Vector<T>& u,
                  const SolverOptions& options = {});

/// Solves K u = f from a zero initial guess, and returns u.
template <class T>
[[nodiscard]] Vector<T> solve(const LinearOperator<T>& K, const Vector<T>& f,
                              const SolverOptions& options = {}) {
  Vector<T> u(K.map());
  solve(K, f, u, options);
  return u;
}

}  // namespace cementite
