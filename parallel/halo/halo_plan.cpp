// Validates the ghosts of an index map, and derives the send and receive lists from them.

#include "cementite/parallel/halo/halo_plan.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "cementite/core/error.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// Rank p owns the numbers from starts[p] up to starts[p + 1].
void check_ghosts(const std::vector<GlobalIndex>& ghosts, std::size_t n_sorted,
                  const std::vector<GlobalIndex>& starts, int rank) {
  const GlobalIndex n_local = starts[rank + 1] - starts[rank] + std::ssize(ghosts);
  if (n_local > std::numeric_limits<Index>::max()) {
    throw InputError(text("an index map has ", n_local, " entries with its ghosts, but one part ",
                          "holds at most ", std::numeric_limits<Index>::max(), "; use more ranks"));
  }
  for (std::size_t k = 0; k < ghosts.size(); ++k) {
    const GlobalIndex ghost = ghosts[k];
    if (ghost < 0 || ghost >= starts.back()) {
      throw InputError(text("the ghost ", ghost, " lies outside an index map of ", starts.back(),
                            " entries; give global numbers, counted from 0"));
    }
    if (ghost >= starts[rank] && ghost < starts[rank + 1]) {
      throw InputError(text("the ghost ", ghost, " is among the part's own entries, ", starts[rank],
                            " to ", starts[rank + 1] - 1, "; list only those of other parts"));
    }
    if (k > 0 && k < n_sorted && ghost <= ghosts[k - 1]) {
      throw InputError(text("the ghost ", ghost, " follows ", ghosts[k - 1],
                            "; list each once, in ascending order"));
    }
  }
}

}  // namespace

HaloPlan plan_halo(const Communicator& ranks, Index n_owned, const std::vector<GlobalIndex>& ghosts,
                   std::size_t n_sorted) {
  std::vector<GlobalIndex> starts = ranks.all_gather(n_owned);
  if (const GlobalIndex least = *std::ranges::min_element(starts); least < 0) {
    throw InputError(text("a part of an index map cannot own ", least, " entries; give 0 or more"));
  }
  starts.push_back(0);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), GlobalIndex{0});
  agree_on_errors(ranks, [&] { check_ghosts(ghosts, n_sorted, starts, ranks.rank()); });
  if (ranks.size() == 1) return {};

  std::vector<std::vector<Index>> positions(ranks.size());  // of the ghosts, by owner
  std::vector<std::vector<Index>> wanted(ranks.size());     // their local numbers on the owner
  for (Index k = 0; k < std::ssize(ghosts); ++k) {
    const auto owner = std::ranges::upper_bound(starts, ghosts[k]) - starts.begin() - 1;
    positions[owner].push_back(k);
    wanted[owner].push_back(static_cast<Index>(ghosts[k] - starts[owner]));
  }
  const auto asked = exchange_lists(ranks, std::move(wanted));
  HaloPlan plan{{}, joined(asked), joined(positions)};
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (asked[rank].empty() && positions[rank].empty()) continue;
    plan.neighbours.push_back({rank, std::ssize(asked[rank]), std::ssize(positions[rank])});
  }
  return plan;
}

}  // namespace cementite::detail
