#include <algorithm>
#include <numeric>

#include "cementite/core/error.hpp"
#include "cementite/parallel/placement/plan.hpp"

namespace cementite {
namespace {

// [rank]: the cores that it may have.
using Wishes = std::vector<std::vector<int>>;

// Near sets are nested or apart, so it is enough to serve the narrowest first.
std::optional<Wishes> deal(Wishes wishes, std::size_t share) {
  std::vector<int> order(wishes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int rank) { return wishes[rank].size(); });
  NumberSet taken;
  for (const int rank : order) {
    std::erase_if(wishes[rank], [&](int core) { return taken.contains(core); });
    if (wishes[rank].size() < share) return std::nullopt;
    wishes[rank].resize(share);
    taken.insert(wishes[rank].begin(), wishes[rank].end());
  }
  return wishes;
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
  std::vector<RankPlacement> places(n_ranks);
  Wishes wishes(n_ranks);
  for (int rank = 0; rank < n_ranks; ++rank) {
    const int gpu = rank * n_gpus / n_ranks;
    if (n_gpus > 0) places[rank] = {.gpus = {gpu}, .gpu = gpu};
    for (int k = 0; k < std::ssize(node.cores); ++k) {
      const Core& core = node.cores[k];
      if (!core.isolated && (n_gpus == 0 || node.gpus[gpu].contains(core.threads.at(0))))
        wishes[rank].push_back(k);
    }
  }
  std::optional<Wishes> cores;
  for (std::size_t share = node.cores.size() / n_ranks; share > 0 && !cores; --share)
    cores = deal(wishes, share);
  if (!cores) throw refusal();
  for (int rank = 0; rank < n_ranks; ++rank) {
    for (const int core : (*cores)[rank]) {
      const std::vector<int>& threads = node.cores[core].threads;
      places[rank].threads.insert(
          threads.begin(),
          threads.begin() + std::min<std::ptrdiff_t>(cluster.smt(), std::ssize(threads)));
    }
  }
  PlacementPlan plan;
  for (int host = 0; host < std::ssize(cluster.hosts()); ++host) {
    for (RankPlacement& place : places) place.host = host;
    plan.ranks.insert(plan.ranks.end(), places.begin(), places.end());
  }
  return plan;
}

}  // namespace cementite
