#include "cementite/parallel/detail/halo_plan.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "cementite/core/error.hpp"
#include "cementite/parallel/detail/messages.hpp"

namespace cementite::detail {
namespace {

// Rank p owns the numbers from starts[p] up to starts[p + 1].
void check_ghosts(const std::vector<GlobalIndex>& ghosts, const std::vector<GlobalIndex>& starts,
                  int rank) {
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
    if (k > 0 && ghost <= ghosts[k - 1]) {
      throw InputError(text("the ghost ", ghost, " follows ", ghosts[k - 1],
                            "; list each once, in ascending order"));
    }
  }
}

std::vector<Neighbour> runs(const std::vector<Index>& counts) {
  std::vector<Neighbour> neighbours;
  GlobalIndex first = 0;
  for (int rank = 0; rank < std::ssize(counts); ++rank) {
    if (counts[rank] > 0) neighbours.push_back({rank, first, counts[rank]});
    first += counts[rank];
  }
  return neighbours;
}

}  // namespace

HaloPlan plan_halo(const Communicator& ranks, Index n_owned,
                   const std::vector<GlobalIndex>& ghosts) {
  std::vector<GlobalIndex> starts = ranks.all_gather(n_owned);
  if (const GlobalIndex least = *std::ranges::min_element(starts); least < 0) {
    throw InputError(text("a part of an index map cannot own ", least, " entries; give 0 or more"));
  }
  starts.push_back(0);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), GlobalIndex{0});
  agree_on_errors(ranks, [&] { check_ghosts(ghosts, starts, ranks.rank()); });
  if (ranks.size() == 1) return {};

  std::vector<Index> counts(ranks.size());
  std::vector<Index> wanted;  // each ghost, as its owner numbers it
  wanted.reserve(ghosts.size());
  int owner = 0;
  for (const GlobalIndex ghost : ghosts) {
    while (ghost >= starts[owner + 1]) ++owner;
    ++counts[owner];
    wanted.push_back(static_cast<Index>(ghost - starts[owner]));
  }
  HaloPlan plan{runs(counts), runs(all_to_all(ranks, counts)), {}};
  if (!plan.readers.empty()) {
    plan.shared.resize(plan.readers.back().first + plan.readers.back().count);
  }
  Messages messages(ranks);
  for (const auto& [rank, first, count] : plan.readers) {
    messages.receive(rank, &plan.shared[first], count * sizeof(Index));
  }
  for (const auto& [rank, first, count] : plan.owners) {
    messages.send(rank, &wanted[first], count * sizeof(Index));
  }
  messages.wait();
  return plan;
}

}  // namespace cementite::detail
