#pragma once

// Which vectors a user's routine reads, so that no driver has to update ghosts.

#include <functional>
#include <vector>

#include "cementite/fem/linalg/detail/host_data.hpp"
#include "cementite/fem/linalg/vector.hpp"

namespace cementite::detail {

using Reads = std::vector<VectorRead>;

/// The vectors of several parts whose views `copy` copies.
Reads watch_copies(const std::function<void()>& copy);

/// A copy of a routine copies each of its members, however deep they lie, and in the same order on
/// all parts.
template <class Routine>
Reads vectors_read_by(const Routine& routine) {
  static_assert(!holds_host_data<Routine>(),
                "a routine is copied to the GPU, so it cannot hold or refer to a std::vector, a "
                "string, a Vector, CellData or the like; give it their view()");
  return watch_copies([&] { static_cast<void>(Routine(routine)); });
}

void begin_updates(const Reads& reads);
void end_updates(const Reads& reads);

}  // namespace cementite::detail
