#include "cementite/fem/linalg/routine_checks/reads.hpp"

namespace cementite::detail {

Reads watch_copies(const std::function<void()>& copy) {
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
    // Ghosts are no part of a vector's value, so a view for reading may have them written.
    char* ghosts = const_cast<char*>(static_cast<const char*>(data)) + map->n_owned() * bytes;
    map->end_update(data, ghosts, bytes);
  }
}

}  // namespace cementite::detail
