#include "cementite/fem/linalg/detail/reads.hpp"

namespace cementite::detail {
namespace {

thread_local Reads* watched = nullptr;

}  // namespace

void note_copied_view(const VectorRead& vector) {
  if (watched != nullptr) watched->push_back(vector);
}

Reads watch_copies(const std::function<void()>& copy) {
  Reads reads;
  const auto stop = [](Reads*) { watched = nullptr; };
  const std::unique_ptr<Reads, decltype(stop)> watching(watched = &reads, stop);
  copy();
  return std::move(*watching);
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
