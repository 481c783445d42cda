#pragma once

// Modal analysis and linear buckling: eigenpairs of the generalised eigenproblem K x = lambda M x.

#include <string>
#include <vector>

#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/linalg/multi_vector.hpp"
#include "cementite/fem/solvers/options.hpp"

namespace cementite {

struct ModeOptions {
  /// Bounds the relative residual |K x - lambda M x| / lambda, in the norm of M's inverse diagonal.
  /// The error of an eigenvalue is about its square. The divisor is taken to be at least a
  /// thousandth of the highest wanted eigenvalue.
  double rtol = 1e-5;

  int max_iterations = 1000;

  /// Selects the preconditioner. With the solver `automatic`, `linear.preconditioner` (by default
  /// multigrid) is applied once to each residual. Any other solver serves as the preconditioner
  /// itself, and solves to its rtol, or to 1e-2 if that is unset. For `nearest_modes` and
  /// `buckling_modes` it selects the solver of the shifted matrix, and its rtol is not used.
  SolverOptions linear = {};
};

struct Modes {
  std::vector<double> eigenvalues;  ///< ascending; 0 up to rounding for rigid-body modes
  MultiVector vectors;              ///< M-orthonormal, one column for each eigenvalue
  int iterations = 0;
  double residual = 0;      ///< the largest relative residual that is above rounding level
  std::string method = {};  ///< such as "LOBPCG with AMG (4 levels, complexity 1.17)"
  double setup_seconds = 0;
};

/// Returns the `count` lowest eigenpairs, by LOBPCG. K must be symmetric positive semidefinite and
/// M symmetric positive definite, with the same sparsity pattern. Neither is changed. With an edge
/// element, the eigenvalues that are zero are left out, since there is one for each gradient.
///
/// Throws an InputError for an invalid count, options or patterns, and a SolverError that names the
/// likely cause if the matrices are unsuitable or the iteration fails.
Modes lowest_modes(const CsrMatrix<double>& K, const CsrMatrix<double>& M, int count,
                   const ModeOptions& options = {});

/// The same for vectors that satisfy the constraints, with all prescribed values taken as 0. Throws
/// an InputError if constraints have already been applied to K or M.
Modes lowest_modes(const ConstraintHandler& constraints, const CsrMatrix<double>& K,
                   const CsrMatrix<double>& M, int count, const ModeOptions& options = {});

/// Returns the `count` eigenpairs whose eigenvalues are nearest to `target`, in ascending order, by
/// block Lanczos iteration with shift and invert. K must be symmetric and M symmetric positive
/// definite. The target may be an eigenvalue. It throws as `lowest_modes` does.
Modes nearest_modes(const CsrMatrix<double>& K, const CsrMatrix<double>& M, double target,
                    int count, const ModeOptions& options = {});
Modes nearest_modes(const ConstraintHandler& constraints, const CsrMatrix<double>& K,
                    const CsrMatrix<double>& M, double target, int count,
                    const ModeOptions& options = {});

/// Returns the `count` lowest positive load factors lambda at which K + lambda G is singular, and
/// the buckling modes, which are K-orthonormal. K is the stiffness of a supported body, and G the
/// geometric stiffness under the reference load, both with no constraints applied.
///
/// Throws as `lowest_modes` does, and a SolverError if the load has fewer positive factors.
Modes buckling_modes(const ConstraintHandler& constraints, const CsrMatrix<double>& K,
                     const CsrMatrix<double>& G, int count, const ModeOptions& options = {});

}  // namespace cementite
