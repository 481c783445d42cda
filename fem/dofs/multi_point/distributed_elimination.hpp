#pragma once

// Eliminates multi-point constraints that are spread over the parts, so that no part sees them all.
// All functions are collective. This header needs no Kokkos.
//
// A part holds the affine constraints on the dofs that it owns, and the periodic equations of the
// mirror nodes that it owns. It also holds a list of constants, which starts with 1 and goes on
// with the values of jumps. Its constraints number those constants locally.

#include <vector>

#include "cementite/fem/dofs/multi_point/constraint_rows.hpp"

namespace cementite::detail {

/// Adds the constraints that any parts were `given` to the rows of their dofs' owners. Of several
/// on one dof, the last one of the highest part wins. Throws an InputError on all parts, and adds
/// none, if one is invalid or closes a cycle.
void add_on_owners(const OwnedRanges& dofs, const std::vector<AffineConstraint>& given,
                   AffineRows& own);

/// A part's share of the periodic equations in which all dofs cancel.
class RedundantEquations {
 public:
  RedundantEquations(MpcList equations, const OwnedRanges& constants, Index n_dofs);

  /// Returns the dof of the first equation of any part that the parts' `constants` violate, or -1.
  [[nodiscard]] Index contradiction(const std::vector<double>& constants) const;

  [[nodiscard]] const MpcList& list() const { return equations_; }

 private:
  MpcList equations_;  // ascending by serial number
  OwnerLookup constants_;
  Index n_dofs_;
};

struct EliminatedShare {
  MpcList mpcs;  ///< of the owned dofs, ascending, with constants in their global numbers
  RedundantEquations redundant;
};

/// Gives the result of `eliminate` for the `affine` rows and the `equations` of all parts.
/// `constants` has the ranges of the parts' lists of constants, and `prescribed` is [owned dof].
EliminatedShare eliminate_across_parts(const OwnedRanges& dofs, const OwnedRanges& constants,
                                       MpcList affine, MpcList equations,
                                       const std::vector<bool>& prescribed);

}  // namespace cementite::detail
