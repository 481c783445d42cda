// Finds the vectors that a routine reads from the leases of its views, and updates their ghosts.

#include "cementite/fem/linalg/routine_checks/reads.hpp"

namespace cementite::detail {

Reads vectors_copied_by(const std::function<void()>& copy) {
  Reads reads;
  for (const Lease* lease : leases_copied_by(copy)) {
    lease->require_current();
    if (lease->owner != Owner::vector) continue;
    const auto* map = static_cast<const IndexMap*>(lease->layout());
    if (map->communicator().size() > 1) reads.push_back({map, lease->data(), lease->entry_bytes()});
  }
  return reads;
}

void begin_updates(const Reads& reads) {
  for (const auto& [map, data, bytes] : reads) map->begin_update(data, bytes);
}

void end_updates(const Reads& reads) {
  for (const auto& [map, data, bytes] : reads) {
    // Ghosts are not part of a vector's value, so they may be updated even behind a read-only view.
    char* ghosts = const_cast<char*>(static_cast<const char*>(data)) + map->n_owned() * bytes;
    map->end_update(data, ghosts, bytes);
  }
}

}  // namespace cementite::detail
