#pragma once

// Solves a system with global unknowns by block elimination, so that K keeps its own solver.

#include "cementite/fem/linalg/border.hpp"
#include "cementite/fem/solvers/stepping/stepping.hpp"

namespace cementite::detail {

/// Solves [K B; C^T D] [x; y] = [r; s] with one solve with K for r and for each column of B.
///
/// K alone may be singular, as it is if a multiplier fixes a mean value, or at a limit load. A few
/// dofs are then *pinned*: they move from K into the border, which changes the order of elimination
/// and not the solution.
template <class T>
class BorderedSolver {
 public:
  /// Overwrites r with x and the border's residuals with y, and returns the iterations of each
  /// solve with K. It may change K and the rest of the border. Throws a SolverError if it fails.
  std::vector<int> solve(ScaledSolver<T>& solver, CsrMatrix<T>& K, Border<T>& border, Vector<T>& r);

 private:
  bool needs_pins_ = false;  // once a solve without them has failed
};

}  // namespace cementite::detail
