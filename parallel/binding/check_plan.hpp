#pragma once

// Validates a placement plan, which is plain data and may have been made for another cluster.

#include <algorithm>

#include "cementite/core/error.hpp"
#include "cementite/parallel/binding/placement_plan.hpp"

namespace cementite::detail {

/// Throws an InputError if the plan is empty or malformed, or names a host, thread or GPU that the
/// cluster lacks.
inline void check_plan(const PlacementPlan& plan, const Cluster& cluster) {
  const std::vector<int> list = cluster.node().usable_threads(cluster.smt());
  const NumberSet usable(list.begin(), list.end());
  const auto is_absent = [&](int gpu) { return gpu < 0 || gpu >= std::ssize(cluster.node().gpus); };
  if (plan.ranks.empty()) throw InputError("the plan has no ranks");
  for (std::size_t rank = 0; rank < plan.ranks.size(); ++rank) {
    const RankPlacement& placement = plan.ranks[rank];
    const char* fault = nullptr;
    if (placement.host < 0 || placement.host >= std::ssize(cluster.hosts())) fault = "host";
    if (placement.threads.empty() || !std::ranges::includes(usable, placement.threads))
      fault = "threads";
    if (std::ranges::any_of(placement.gpus, is_absent) ||
        (placement.gpu ? !placement.gpus.contains(*placement.gpu) : !placement.gpus.empty()))
      fault = "GPUs";
    if (placement.memory.find_first_not_of("*{}0123456789,-") != std::string::npos)
      fault = "memory";
    if (plan.apps.empty() ? placement.app != 0 : !plan.apps.contains(placement.app)) {
      throw InputError(
          text("rank ", rank, " runs app ", placement.app, ", for which the plan has no command"));
    }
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
