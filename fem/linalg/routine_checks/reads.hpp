#pragma once

// Checks that a kernel can read all that a user's routine holds, and finds the vectors whose ghosts
// must be updated before the routine runs.

#include <functional>
#include <vector>

#include "cementite/fem/linalg/routine_checks/host_data.hpp"
#include "cementite/fem/linalg/routine_checks/host_pointers.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite::detail {

/// A vector that a routine reads, with its scalar type erased.
struct VectorRead {
  const IndexMap* map;
  const void* data;
  std::size_t entry_bytes;
};

using Reads = std::vector<VectorRead>;

/// Calls `copy`, and returns the vectors whose views it copied. Vectors on a single part need no
/// halo exchange and are left out. Throws an InputError if any copied view is stale.
Reads vectors_copied_by(const std::function<void()>& copy);

/// Returns the distributed vectors of which the routine holds views, in the same order on all
/// parts. Throws an InputError if the routine holds a stale view or host memory, so call this
/// before each run of the routine.
template <class Routine>
Reads vectors_read_by(const Routine& routine) {
  static_assert(!holds_host_data<Routine>(),
                "a routine is copied to the GPU, so it cannot hold or refer to a std::vector, a "
                "string, a Vector, CellData or the like; give it their view(), or a table from "
                "to_device(ctx, values)");
  refuse_host_memory(any_routine(routine));
  return vectors_copied_by([&] { static_cast<void>(Routine(routine)); });
}

/// Start and finish the halo exchanges of the vectors. Collective.
void begin_updates(const Reads& reads);
void end_updates(const Reads& reads);

}  // namespace cementite::detail
