// The default placement plan, which puts each rank on cores near its GPU.

#include <algorithm>
#include <numeric>

#include "cementite/core/error.hpp"
#include "cementite/parallel/placement/plan.hpp"

namespace cementite {
namespace {

// [rank]: a list of indices into NodeLayout::cores.
using CoreLists = std::vector<std::vector<int>>;

// Gives each rank `share` of its candidate cores, or returns nullopt if that is impossible. The
// candidate sets come from the topology tree, so they are nested or disjoint, and it suffices to
// serve the smallest sets first.
std::optional<CoreLists> assign_cores(CoreLists candidates, std::size_t share) {
  std::vector<int> order(candidates.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int rank) { return candidates[rank].size(); });
  NumberSet taken;
  for (const int rank : order) {
    std::erase_if(candidates[rank], [&](int core) { return taken.contains(core); });
    if (candidates[rank].size() < share) return std::nullopt;
    candidates[rank].resize(share);
    taken.insert(candidates[rank].begin(), candidates[rank].end());
  }
  return candidates;
}

}  // namespace

PlacementPlan plan_near_gpus(const Cluster& cluster, std::optional<int> ranks_per_host) {
  const NodeLayout& node = cluster.node();
  const auto n_gpus = static_cast<int>(node.gpus.size());
  const int n_ranks = ranks_per_host.value_or(std::max(n_gpus, 1));
  const auto refusal = [&] {
    return InputError(detail::text("a host cannot give each of ", n_ranks, " ranks a core",
                                   n_gpus > 0 ? " near its GPU" : "",
                                   "; take fewer ranks, and at least 1"));
  };
  if (n_ranks < 1 || n_ranks > std::ssize(node.cores)) throw refusal();
  std::vector<RankPlacement> placements(n_ranks);
  CoreLists candidates(n_ranks);
  for (int rank = 0; rank < n_ranks; ++rank) {
    const int gpu = rank * n_gpus / n_ranks;
    if (n_gpus > 0) placements[rank] = {.gpus = {gpu}, .gpu = gpu};
    for (int k = 0; k < std::ssize(node.cores); ++k) {
      const NodeLayout::Core& core = node.cores[k];
      if (!core.isolated && (n_gpus == 0 || node.gpus[gpu].contains(core.threads.at(0))))
        candidates[rank].push_back(k);
    }
  }
  std::optional<CoreLists> cores;
  for (std::size_t share = node.cores.size() / n_ranks; share > 0 && !cores; --share)
    cores = assign_cores(candidates, share);
  if (!cores) throw refusal();
  for (int rank = 0; rank < n_ranks; ++rank) {
    for (const int core : (*cores)[rank]) {
      const std::vector<int>& threads = node.cores[core].threads;
      placements[rank].threads.insert(
          threads.begin(),
          threads.begin() + std::min<std::ptrdiff_t>(cluster.smt(), std::ssize(threads)));
    }
  }
  PlacementPlan plan;
  for (int host = 0; host < std::ssize(cluster.hosts()); ++host) {
    for (RankPlacement& placement : placements) placement.host = host;
    plan.ranks.insert(plan.ranks.end(), placements.begin(), placements.end());
  }
  return plan;
}

}  // namespace cementite
