#pragma once

// The null space of K: validates the vectors that the user declares, and finds rigid-body motions
// that the user has not declared.

#include <vector>

#include "cementite/fem/solvers/diagnostics/checks.hpp"

namespace cementite::detail {

template <class T>
struct NullBasis {
  std::vector<Vector<T>> vectors = {};  ///< orthonormal
  bool left = true;  ///< whether they are null vectors of K^T too, so that f must be orthogonal
};

/// Returns an orthonormal basis of the given vectors and those that the options name. Throws an
/// InputError if one is zero, is not finite, or is not a null vector of K.
template <class T>
NullBasis<T> declare_null_space(const LinearOperator<T>& K, const MatrixStatistics<T>& statistics,
                                const SolverOptions& options, std::vector<Vector<T>> given,
                                Workspace<T>& workspace);

/// Returns a failure if a translation or rotation of a field is a null vector of K and is not in
/// the span of `declared`.
template <class T>
std::optional<Failure> find_free_motion(const LinearOperator<T>& K,
                                        const MatrixStatistics<T>& statistics, Vectors<T> declared,
                                        Workspace<T>& workspace);

/// Zeroes x in the rows that hold only a diagonal entry. A dependent dof, as under periodic
/// constraints, has such a row, so the null vectors of the condensed system are zero there.
template <class T>
void clear_isolated(const MatrixStatistics<T>& statistics, Vector<T>& x);

/// Returns |K x| / |K y| in a diagonally scaled norm, where y is x times random factors. For a null
/// vector, the ratio is at rounding level. It uses the first two vectors of the workspace.
template <class T>
double null_defect(const LinearOperator<T>& K, const MatrixStatistics<T>& statistics,
                   const Vector<T>& x, Workspace<T>& workspace);

}  // namespace cementite::detail
