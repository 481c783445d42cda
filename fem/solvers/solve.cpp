// A single solve, through a temporary LinearSolver. SolverAccess skips the checksum of K, which
// only a later solve would need.

#include "cementite/fem/solvers/solve.hpp"

#include "cementite/fem/solvers/selection/solver_access.hpp"

namespace cementite {

template <class T>
SolveResult solve(const LinearOperator<T>& K, const Vector<T>& f, Vector<T>& u,
                  const SolverOptions& options) {
  LinearSolver<T> solver(K, options);
  return detail::SolverAccess::solve(solver, f, u, detail::Purpose::solution);
}

template SolveResult solve(const LinearOperator<float>&, const Vector<float>&, Vector<float>&,
                           const SolverOptions&);
template SolveResult solve(const LinearOperator<double>&, const Vector<double>&, Vector<double>&,
                           const SolverOptions&);

}  // namespace cementite
