#pragma once

// The vectors that K annihilates: those that the user declares, and those that the user forgot.

#include <vector>

#include "cementite/fem/solvers/diagnostics/checks.hpp"

namespace cementite::detail {

template <class T>
struct NullBasis {
  std::vector<Vector<T>> vectors = {};  ///< orthonormal
  bool left = true;  ///< whether K's transpose annihilates them too, so that f must be orthogonal
};

/// From the vectors that are given and those that the options name. One that K does not annihilate
/// is an InputError.
template <class T>
NullBasis<T> declare_null_space(const LinearOperator<T>& K, const MatrixStatistics<T>& survey,
                                const SolverOptions& options, std::vector<Vector<T>> given,
                                Workspace<T>& workspace);

/// Fails if K annihilates a translation or a rotation of a field that lies outside `declared`.
template <class T>
std::optional<Failure> find_free_motion(const LinearOperator<T>& K,
                                        const MatrixStatistics<T>& survey, Vectors<T> declared,
                                        Workspace<T>& workspace);

/// Zeroes x in isolated rows. A dof that follows others, as under periodic constraints, has such a
/// row, and takes no part in the system's null vectors.
template <class T>
void clear_isolated(const MatrixStatistics<T>& survey, Vector<T>& x);

/// |K x| over what it is when x's entries are scrambled: rounding alone for a null vector.
template <class T>
double null_defect(const LinearOperator<T>& K, const MatrixStatistics<T>& survey,
                   const Vector<T>& x, Workspace<T>& workspace);

}  // namespace cementite::detail
