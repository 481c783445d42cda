#pragma once

// What a matrix keeps of the constraints that were applied to it.

#include <memory>
#include <vector>

#include "cementite/fem/linalg/dense_matrix.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite::detail {

/// A dof that follows very many masters would fill C^T K C. So the matrix stores K0, in which such
/// dofs are prescribed to their constants g. Its product with x is K0 x + B t + W (R^T x + D t),
/// with a column for each of them, where t = W^T x + g are their values. The constant of a mean
/// value is huge, so unlike other prescribed values it is not moved into the load, whose digits it
/// would take.
template <class T>
struct DenseConstraints {
  std::vector<Index> dofs;
  std::vector<Vector<T>> weights;  ///< W: of its masters
  std::vector<Vector<T>> columns;  ///< B: its column of K, on the free dofs
  std::vector<Vector<T>> rows;     ///< R: its row, likewise
  DenseMatrix block;               ///< D: K's entries among these dofs
};

/// The base of AppliedConstraints.
template <class T>
struct Condensation {
  virtual ~Condensation() = default;

  DenseConstraints<T> dense = {};
};

template <class T>
struct ConstraintMark {
  std::shared_ptr<const Condensation<T>> applied = nullptr;
  bool added_to = false;  ///< whether an assembler has added to the matrix since
};

}  // namespace cementite::detail
