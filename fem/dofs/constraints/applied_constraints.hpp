#pragma once

// What a constrained matrix or operator remembers of its constraints, so that a solver can check a
// load against them and fill in the constrained dofs of a solution. All functions are collective.

#include <optional>

#include "cementite/fem/dofs/constraints/condense.hpp"
#include "cementite/fem/dofs/constraints/reaction_rows.hpp"

namespace cementite::detail {

/// The constraints with which one matrix or operator was condensed.
template <class T>
struct AppliedConstraints : Condensation<T> {
  /// Captures the handler's current constraints. `diagonal` is the value m on the diagonal of the
  /// constrained rows.
  AppliedConstraints(const ConstraintHandler& handler, T diagonal);

  ConstraintHandler constraints;  // declared before the arrays, to keep Kokkos alive for them
  GlobalIndex revision;           ///< of the handler, at construction
  GlobalIndex number;             ///< identifies the matrix in the handler's LoadHistory
  DeviceArray<std::uint8_t> constrained;  ///< [dof]: a copy of the flags, for `snapshot`
  ConstraintSnapshot snapshot;
  T m;                                 ///< the diagonal entry of the constrained rows
  bool homogeneous = false;            ///< whether g counts as 0, as for a correction
  ConstrainedColumns<T> columns = {};  ///< kept only by apply(ch, K)

  /// Not kept by apply_zero, nor with dense constraints, whose masters may be all dofs.
  std::optional<ReactionRows<T>> reaction_rows = std::nullopt;
};

/// Returns the constraints that were applied to K, or null if there are none or if a kernel has
/// since overwritten the constrained rows. Throws an InputError if an assembler has added to those
/// rows.
template <class T>
std::shared_ptr<const AppliedConstraints<T>> applied_to(const LinearOperator<T>& K);

/// Throws an InputError if K is constrained. `need` starts the message, as in "reactions need K".
template <class T>
void require_unconstrained(const LinearOperator<T>& K, const char* need);

/// Whether the constraints are inhomogeneous: g is nonzero on some dof.
bool has_values(const IndexMap& map, const ConstraintView& c);

/// Whether f equals m g on all constrained dofs, as it does after `apply`.
template <class T>
bool holds_values(const AppliedConstraints<T>& applied, const Vector<T>& f);

/// Prepares f as a right-hand side of the constrained matrix. Leaves f unchanged if it is
/// constrained already, and condenses it if g = 0. Throws an InputError if f lacks the prescribed
/// values, or holds those of another matrix.
template <class T>
void accept_load(const AppliedConstraints<T>& applied, Vector<T>& f);

/// Fills in the prescribed and dependent dofs of u, the solution for the right-hand side f.
template <class T>
void complete_solution(const AppliedConstraints<T>& applied, const Vector<T>& f, Vector<T>& u);

}  // namespace cementite::detail
