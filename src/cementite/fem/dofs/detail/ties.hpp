#pragma once

// What the rest of the library knows of a constraint handler.

#include <memory>
#include <vector>

#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/dofs/detail/elimination.hpp"

namespace cementite::detail {

/// Affine and periodic constraints, solved. It never changes: adding to a handler makes another.
struct Ties {
  std::vector<Tie> list;

  DeviceArray<Index> offsets;     ///< [dof + 1], into `terms`
  DeviceArray<AffineTerm> terms;  ///< as ConstraintView::ties gives them

  /// What each tied dof is when the free ones are 0: terms of prescribed dofs and constants.
  DeviceArray<Index> dofs;
  DeviceArray<Index> source_offsets;  ///< [tie + 1]
  DeviceArray<AffineTerm> sources;
};

struct ConstraintAccess {
  /// Null if no dof is tied. The handler must outlive it.
  static std::shared_ptr<const Ties> ties(const ConstraintHandler& constraints);

  /// Counts what was added.
  static GlobalIndex revision(const ConstraintHandler& constraints);
};

}  // namespace cementite::detail
