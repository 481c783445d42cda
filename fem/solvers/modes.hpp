#pragma once

// The lowest eigenvalues of K x = lambda M x.

#include <string>
#include <vector>

#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/linalg/multi_vector.hpp"
#include "cementite/fem/solvers/options.hpp"

namespace cementite {

struct ModeOptions {
  /// Bounds |K x - lambda M x| / lambda, in the norm of M's inverse diagonal. An eigenvalue's error
  /// is about the square of this. A lambda counts as at least a thousandth of the highest wanted.
  double rtol = 1e-5;

  int max_iterations = 1000;

  /// With the solver `automatic`, the preconditioner is applied once to each residual, and by
  /// default it is multigrid. Any other solver is run in its place, to two digits unless it has an
  /// rtol.
  SolverOptions linear = {};
};

struct Modes {
  std::vector<double> eigenvalues;  ///< ascending; those of rigid motions are 0 but for rounding
  MultiVector vectors;              ///< orthonormal in M
  int iterations = 0;
  double residual = 0;      ///< the largest of what `rtol` bounds, where it is above rounding
  std::string method = {};  ///< such as "LOBPCG with AMG (4 levels, complexity 1.17)"
  double setup_seconds = 0;
};

/// By LOBPCG. K is symmetric positive semidefinite, M symmetric positive definite, and they have
/// one pattern. It works on copies. A failure is a SolverError that names the likely cause.
Modes lowest_modes(const CsrMatrix<double>& K, const CsrMatrix<double>& M, int count,
                   const ModeOptions& options = {});

/// The same among the vectors that obey the constraints, with all prescribed values taken as 0. A
/// K or M that has had them applied is an InputError.
Modes lowest_modes(const ConstraintHandler& constraints, const CsrMatrix<double>& K,
                   const CsrMatrix<double>& M, int count, const ModeOptions& options = {});

}  // namespace cementite
