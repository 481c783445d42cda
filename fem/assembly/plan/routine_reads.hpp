#pragma once

// What a routine reads while it runs on an assembler's plans.

#include <algorithm>

#include "cementite/fem/assembly/plan/plan.hpp"

namespace cementite::detail {

/// Throws an InputError unless the viewed vectors have the plans' layout of dofs, cell data their
/// grid, and point data their grid and points.
void require_layouts(const Plans& plans, const std::vector<const Lease*>& leases);

/// On a CPU a routine may reach views through a pointer or a reference, which no copy of it shows.
/// If it holds one on any part, this adds all vectors of the dof handler that have views.
void add_hidden_reads(const Plans& plans, const AnyRoutine& routine, Reads& reads);

/// The vectors whose ghosts the routine needs. One that cannot run on these plans is an InputError.
/// All parts call it together.
template <class Routine>
Reads reads_of(const Plans& plans, const Routine& routine) {
  Reads reads = vectors_read_by(routine);
  require_layouts(plans, leases_copied_by([&] { static_cast<void>(Routine(routine)); }));
  if constexpr (!on_gpu) add_hidden_reads(plans, any_routine<true>(routine), reads);
  return reads;
}

/// Whether a routine reads a vector or a matrix. If that is also its target, the sums have to go
/// elsewhere until all cells are done.
template <class Routine, class Values>
bool holds_view_of(const Routine& routine, const Values& values) {
  const void* storage = values.values().data();
  return std::ranges::any_of(leases_copied_by([&] { static_cast<void>(Routine(routine)); }),
                             [&](const Lease* lease) { return lease->data() == storage; });
}

}  // namespace cementite::detail
