#pragma once

// Global-to-local lookup for an index map, on the host.

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "cementite/parallel/index_map.hpp"

namespace cementite::detail {

/// Finds the owner and the local number of an entry from its global number. Construction is a
/// collective call.
class Directory {
 public:
  explicit Directory(const IndexMap& map)
      : starts_(map.communicator().all_gather(map.first_owned())),
        first_(map.first_owned()),
        n_owned_(map.n_owned()) {
    for (Index k = map.n_owned(); k < map.n_local(); ++k) ghosts_.emplace(map.global(k), k);
  }

  /// The part that owns the entry.
  [[nodiscard]] int owner(GlobalIndex number) const {
    const auto after = std::upper_bound(starts_.begin(), starts_.end(), number);
    return static_cast<int>(after - starts_.begin()) - 1;
  }

  /// The entry's local number, or -1 if this part neither owns it nor holds it as a ghost.
  [[nodiscard]] Index local(GlobalIndex number) const {
    if (number >= first_ && number < first_ + n_owned_) return static_cast<Index>(number - first_);
    const auto ghost = ghosts_.find(number);
    return ghost == ghosts_.end() ? -1 : ghost->second;
  }

 private:
  std::vector<GlobalIndex> starts_;  // [part], its first global number
  GlobalIndex first_;
  Index n_owned_;
  std::unordered_map<GlobalIndex, Index> ghosts_;
};

}  // namespace cementite::detail
