#pragma once

// What a user's routine reads: whether a kernel can read it, and which vectors' ghosts it needs.

#include <functional>
#include <vector>

#include "cementite/fem/linalg/routine_checks/host_data.hpp"
#include "cementite/fem/linalg/routine_checks/host_pointers.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite::detail {

/// A vector whose ghosts some work needs.
struct VectorRead {
  const IndexMap* map;
  const void* data;
  std::size_t entry_bytes;
};

using Reads = std::vector<VectorRead>;

/// The vectors of several parts whose views `copy` copies. A stale view is an InputError.
Reads watch_copies(const std::function<void()>& copy);

/// The vectors come in the same order on all parts. A routine with a stale view or with host memory
/// is an InputError, so call this before each run of it.
template <class Routine>
Reads vectors_read_by(const Routine& routine) {
  static_assert(!holds_host_data<Routine>(),
                "a routine is copied to the GPU, so it cannot hold or refer to a std::vector, a "
                "string, a Vector, CellData or the like; give it their view(), or a table from "
                "to_device(ctx, values)");
  refuse_host_memory(any_routine(routine));
  return watch_copies([&] { static_cast<void>(Routine(routine)); });
}

void begin_updates(const Reads& reads);
void end_updates(const Reads& reads);

}  // namespace cementite::detail
