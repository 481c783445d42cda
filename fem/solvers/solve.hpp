#pragma once

#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/solvers/options.hpp"

namespace cementite {

/// Solves K u = f. CG starts from what u holds, if that is better than zero.
///
/// If constraints have been applied to K, it fills in the tied dofs. A system that is singular or
/// holds NaN, a solve that misses its tolerance, or a field of which rounding leaves fewer than
/// three digits, is a SolverError, after which u holds nothing of use.
template <class T>
SolveResult solve(const LinearOperator<T>& K, const Vector<T>& f, Vector<T>& u,
                  const SolverOptions& options = {});

template <class T>
[[nodiscard]] Vector<T> solve(const LinearOperator<T>& K, const Vector<T>& f,
                              const SolverOptions& options = {}) {
  Vector<T> u(K.map());
  solve(K, f, u, options);
  return u;
}

}  // namespace cementite
