#pragma once

// Finds the views that a routine holds, checks them against an assembler's plans, and lists the
// vectors whose ghost values the routine needs.

#include <algorithm>

#include "cementite/fem/assembly/plan/plan.hpp"

namespace cementite::detail {

/// Throws an InputError unless the viewed vectors have the plans' dof numbering, the viewed cell
/// data have the plans' grid, and the viewed point data have the plans' grid and quadrature points.
void require_layouts(const Plans& plans, const std::vector<const Lease*>& leases);

/// On a CPU, a routine may reach views through a pointer or a reference, and copying the routine
/// does not reveal those. If the routine holds a pointer on any part, this function adds to `reads`
/// every vector of the dof handler that has a view.
void add_hidden_reads(const Plans& plans, const AnyRoutine& routine, Reads& reads);

/// The vectors whose ghost values the routine needs. Throws an InputError if the routine cannot run
/// on these plans. The call is collective.
template <class Routine>
Reads reads_of(const Plans& plans, const Routine& routine) {
  Reads reads = vectors_read_by(routine);
  require_layouts(plans, leases_copied_by([&] { static_cast<void>(Routine(routine)); }));
  if constexpr (!on_gpu) add_hidden_reads(plans, any_routine<true>(routine), reads);
  return reads;
}

/// Whether a routine holds a view of `values`, a vector or a matrix. If `values` is also the target
/// of the assembly, the sums must go to a copy until all cells are done.
template <class Routine, class Values>
bool holds_view_of(const Routine& routine, const Values& values) {
  const void* storage = values.values().data();
  return std::ranges::any_of(leases_copied_by([&] { static_cast<void>(Routine(routine)); }),
                             [&](const Lease* lease) { return lease->data() == storage; });
}

}  // namespace cementite::detail
