#pragma once

// What the eigensolvers share: the checks of a generalised eigenproblem, its constraints, and the
// test of how many digits rounding leaves.

#include <vector>

#include "cementite/fem/linalg/products/columns.hpp"
#include "cementite/fem/solvers/krylov/monitor.hpp"
#include "cementite/fem/solvers/modes.hpp"

namespace cementite::detail {

/// Throws unless `count` modes of the two matrices can be asked for. `caller` and `second`, the
/// name of the second matrix, are for messages. Returns the number of free dofs.
GlobalIndex check_pencil(const CsrMatrix<double>& K, const CsrMatrix<double>& M,
                         const ConstraintHandler* constraints, int count,
                         const ModeOptions& options, const char* caller, const char* second);

/// Returns the tolerance, the limit of iterations and the display of progress that the options ask
/// for.
Limits limits_of(const IndexMap& map, const ModeOptions& options);

/// Throws a SolverError that says to check `cure` unless the diagonal of A is positive.
void check_diagonal(const CsrMatrix<double>& A, const char* name, const char* cure);

/// Returns the geometric mean of K_ii / M_ii, which is of the order of the largest eigenvalues.
/// Unlike an arithmetic mean, it is not dominated by a small stiff region.
double typical_ratio(const CsrMatrix<double>& K, const CsrMatrix<double>& M);

/// Returns a copy of A with the homogeneous constraints applied, if there are any.
CsrMatrix<double> constrained_copy(CsrMatrix<double> A, const ConstraintHandler* constraints);

/// Copies x, with zeros at the constrained dofs. `constrained` is on the device, and may be null.
void copy_free(const Vector<double>& x, const std::uint8_t* constrained, double* to);

void copy_columns(const Columns& from, double* to);

/// As `orthonormalizer`, but first scales G to a unit diagonal, for vectors of very different
/// lengths. Throws a SolverError if G shows that the matrix `name` is not positive definite.
DenseMatrix scaled_orthonormalizer(const DenseMatrix& G, const std::string& name);

/// Computes the dependent dofs from their masters, with all prescribed values taken as 0.
void complete_modes(const ConstraintHandler& constraints, MultiVector& vectors);

/// Throws if rounding leaves fewer than three digits of one of the first `count` eigenvalues, whose
/// rounding errors are `noise`. One that is 0 up to rounding passes as a rigid-body mode only if a
/// clear gap separates it from the rest.
void require_digits(const std::vector<double>& values, const std::vector<double>& noise, int count);

}  // namespace cementite::detail
