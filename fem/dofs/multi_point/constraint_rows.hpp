#pragma once

// The multi-point constraints that one part knows, and their exchange between parts. All numbers
// are global, and all constructors and free functions are collective. This header needs no Kokkos.

#include <vector>

#include "cementite/fem/dofs/multi_point/elimination.hpp"
#include "cementite/fem/dofs/multi_point/owner_lookup.hpp"

namespace cementite::detail {

/// Sends `lists[p]` to part p, and returns what this part receives, in the order of the senders.
MpcList exchange_mpcs(const Communicator& ranks, std::vector<MpcList> lists);

/// Sends each constraint to the owner of its dof.
MpcList send_to_owners(const OwnedRanges& dofs, MpcList mpcs);

/// Returns the constraints that the owners of the `wanted` dofs have on them in `own`. Both `own`
/// and the result are ascending by dof.
MpcList fetch_mpcs(const OwnedRanges& dofs, const MpcList& own, std::vector<Index> wanted);

/// Returns a lookup of the constants that the terms of `mpcs` stand for. `constants` has the ranges
/// of the constants' numbers, from 0.
OwnerLookup look_up_constants(const OwnedRanges& constants, const MpcList& mpcs, Index n_dofs);

/// Appends the dofs of other parts that `mpcs` name. Not collective.
void list_remote_dofs(const OwnedRanges& dofs, const MpcList& mpcs, std::vector<Index>& list);

/// Says which of the owned dofs, and of a list of other parts' dofs, have a Dirichlet condition.
class PrescribedSet {
 public:
  /// `owned` is [owned dof].
  PrescribedSet(const OwnedRanges& dofs, std::vector<bool> owned, std::vector<Index> remote);

  [[nodiscard]] bool contains(Index dof) const {
    const GlobalIndex local = dof - first_;
    if (local >= 0 && local < std::ssize(owned_)) return owned_[local];
    return std::ranges::binary_search(remote_, dof);
  }

  [[nodiscard]] const std::vector<bool>& owned() const { return owned_; }

 private:
  GlobalIndex first_;
  std::vector<bool> owned_;
  std::vector<Index> remote_;  // the prescribed ones, ascending
};

/// The rows of C and the terms of g of the dependent dofs that a part owns, and perhaps of its
/// ghosts. No master is itself dependent.
class ConstraintRows {
 public:
  /// `own` is ascending by dof, and `prescribed` is [owned dof].
  ConstraintRows(const OwnedRanges& dofs, MpcList own, std::vector<bool> prescribed,
                 const std::vector<GlobalIndex>& ghosts = {});

  [[nodiscard]] const OwnedRanges& dofs() const { return dofs_; }
  [[nodiscard]] const MpcList& list() const { return list_; }
  [[nodiscard]] const PrescribedSet& prescribed() const { return prescribed_; }

  /// Returns the constraint on an owned dof or a ghost, or null if the dof is not dependent.
  [[nodiscard]] const MultiPointConstraint* find(Index dof) const { return find_mpc(list_, dof); }

  /// Whether a term's number stands for a constant rather than a dof; see elimination.hpp.
  [[nodiscard]] bool is_constant(Index term) const { return term >= dofs_.total(); }

  /// Whether a number stands for neither a constant nor a prescribed dof. It must be that of a
  /// term, an owned dof or a ghost, and not that of a dependent dof.
  [[nodiscard]] bool is_free(Index dof) const {
    return !is_constant(dof) && !prescribed_.contains(dof);
  }

 private:
  OwnedRanges dofs_;
  MpcList list_;
  PrescribedSet prescribed_;
};

}  // namespace cementite::detail
