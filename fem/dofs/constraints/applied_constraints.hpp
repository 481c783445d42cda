#pragma once

// What a constrained matrix or operator knows of its constraints, so that a load can be checked
// against them and a solution completed. All parts call these together.

#include "cementite/fem/dofs/constraints/condense.hpp"

namespace cementite::detail {

template <class T>
struct AppliedConstraints : Condensation<T> {
  /// The handler's constraints as they are now, with `diagonal` in their rows.
  AppliedConstraints(const ConstraintHandler& handler, T diagonal);

  ConstraintHandler constraints;  // before the arrays: it keeps Kokkos alive for them
  GlobalIndex revision;
  GlobalIndex number;                     ///< in the handler's LoadHistory
  DeviceArray<std::uint8_t> constrained;  ///< what `rules` point into
  Rules rules;
  T m;
  bool homogeneous = false;  ///< whether g counts as 0, as for a correction
  ConstrainedColumns<T> columns = {};
};

/// Null if K is not constrained, or a kernel has overwritten it since. A matrix whose constrained
/// rows an assembler has added to is an InputError.
template <class T>
std::shared_ptr<const AppliedConstraints<T>> applied_to(const LinearOperator<T>& K);

/// Throws if K is constrained. `need` reads as in "reactions need K".
template <class T>
void require_unconstrained(const LinearOperator<T>& K, const char* need);

/// Whether any prescribed value or constant is other than 0.
bool has_values(const IndexMap& map, const ConstraintView& c);

/// Whether f holds m g on all constrained dofs, as `apply` leaves it.
template <class T>
bool holds_values(const AppliedConstraints<T>& applied, const Vector<T>& f);

/// Makes f a right-hand side of the constrained matrix, or throws if it cannot tell how.
template <class T>
void accept_load(const AppliedConstraints<T>& applied, Vector<T>& f);

/// Gives the constrained dofs of the solution for f their values.
template <class T>
void complete_solution(const AppliedConstraints<T>& applied, const Vector<T>& f, Vector<T>& u);

}  // namespace cementite::detail
