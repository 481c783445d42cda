#pragma once

// What a matrix remembers of the constraints that were applied to it.

#include <memory>
#include <vector>

#include "cementite/fem/linalg/dense_matrix.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite::detail {

/// Multi-point constraints with very many masters, held as a low-rank update because they would
/// make C^T K C dense. The matrix stores only K0, in which their dependent dofs are prescribed to
/// the constraints' constants g. The full product is
///
/// K x = K0 x + B t + W (R^T x + D t), with t = W^T x + g,
///
/// where B, W and R have one column for each dependent dof, t holds the values of those dofs, and g
/// is read from x. The constant of a mean-value constraint can be huge. Unlike other prescribed
/// values it is therefore not lifted into the load, where it would swamp the significant digits.
template <class T>
struct DenseConstraints {
  std::vector<Index> dofs;         ///< the dependent dofs, in global numbers
  std::vector<Vector<T>> weights;  ///< W: the weights of each dof's masters
  std::vector<Vector<T>> columns;  ///< B: each dof's column of K, condensed onto the free dofs
  std::vector<Vector<T>> rows;     ///< R: each dof's row of K, condensed likewise
  DenseMatrix block;               ///< D: the entries of K among these dofs
};

/// The base of AppliedConstraints, with the members that this layer needs for products.
template <class T>
struct Condensation {
  virtual ~Condensation() = default;

  DenseConstraints<T> dense = {};
};

/// Records on a CsrMatrix which constraints, if any, have been applied to it.
template <class T>
struct ConstraintMark {
  std::shared_ptr<const Condensation<T>> applied = nullptr;
  bool added_to = false;  ///< whether an assembler has added to the matrix since then
};

}  // namespace cementite::detail
