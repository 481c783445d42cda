#pragma once

// The library's internal entry to LinearSolver, for Newton's method, the time steppers and the
// eigensolver.

#include "cementite/fem/solvers/accuracy/error_control.hpp"
#include "cementite/fem/solvers/linear_solver.hpp"

namespace cementite::detail {

struct SolverAccess {
  /// Solves without taking K's checksum, so the caller must call `update` when K changes. Only for
  /// Purpose::solution is f checked against K's constraints, and are the dependent dofs of u filled
  /// in.
  template <class T>
  static SolveResult solve(LinearSolver<T>& solver, const Vector<T>& f, Vector<T>& u,
                           Purpose purpose);

  /// Tells `automatic`, before the first solve, how many solves a factorisation would serve.
  static void expect_solves(LinearSolver<double>& solver, int count);

  /// The method of the last solve, if it has left factors or a preconditioner other than Jacobi's.
  static std::optional<Solver> method_with_setup(const LinearSolver<double>& solver);

  /// Applies those to r, as an approximate inverse of K's stored entries. Only factors can be
  /// transposed.
  static void apply_setup(LinearSolver<double>& solver, bool transposed, const Vector<double>& r,
                          Vector<double>& z);
};

}  // namespace cementite::detail
