#pragma once

#include <algorithm>

#include "cementite/core/error.hpp"
#include "cementite/parallel/binding/placement_plan.hpp"

namespace cementite::detail {

/// A plan is plain data, so it may not be one for this cluster.
inline void check_plan(const PlacementPlan& plan, const Cluster& cluster) {
  const std::vector<int> list = cluster.node().usable_threads(cluster.smt());
  const NumberSet usable(list.begin(), list.end());
  const auto is_absent = [&](int gpu) { return gpu < 0 || gpu >= std::ssize(cluster.node().gpus); };
  if (plan.ranks.empty()) throw InputError("the plan has no ranks");
  for (std::size_t rank = 0; rank < plan.ranks.size(); ++rank) {
    const RankPlacement& place = plan.ranks[rank];
    const char* fault = nullptr;
    if (place.host < 0 || place.host >= std::ssize(cluster.hosts())) fault = "host";
    if (place.threads.empty() || !std::ranges::includes(usable, place.threads)) fault = "threads";
    if (std::ranges::any_of(place.gpus, is_absent) ||
        (place.gpu ? !place.gpus.contains(*place.gpu) : !place.gpus.empty()))
      fault = "GPUs";
    if (place.memory.find_first_not_of("*{}0123456789,-") != std::string::npos) fault = "memory";
    if (fault != nullptr)
      throw InputError(
          text("the plan does not suit the cluster in the ", fault, " of rank ", rank));
  }
  for (const auto& [app, command] : plan.apps) {
    if (command.empty() || command.find_first_of("\r\n") != std::string::npos)
      throw InputError(text("the command of app ", app, " must be one line"));
  }
}

}  // namespace cementite::detail
