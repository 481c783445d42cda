#pragma once

#include <limits>

#include "cementite/fem/solvers/accuracy/error_control.hpp"
#include "cementite/fem/solvers/linear_solver.hpp"

namespace cementite::detail {

struct SolverAccess {
  /// For a caller that says itself when K has changed. Only a solution's f is checked against K's
  /// constraints, and only its tied dofs are filled in. Factors that would take more than
  /// `most_work` multiplications end it with Stop::iteration_limit.
  template <class T>
  static SolveResult solve(LinearSolver<T>& solver, const Vector<T>& f, Vector<T>& u,
                           Purpose purpose,
                           double most_work = std::numeric_limits<double>::infinity());
};

}  // namespace cementite::detail
