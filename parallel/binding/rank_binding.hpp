#pragma once

// What a process takes at start-up: its cores and its GPU. This header needs no Kokkos.

#include "cementite/parallel/binding/placement_plan.hpp"
#include "cementite/parallel/transport.hpp"

namespace cementite::detail {

/// This process's place, once a plan has been applied. If CEMENTITE_PLAN names one, the first call
/// with all the ranks that were launched applies it. All ranks make either call together.
const std::optional<RankPlacement>& planned_place(const Communicator& ranks);

/// The option's, or else the plan's, or else by the rank on its node. Unset for a process alone
/// that has been told nothing. A GPU that is not there is an error.
std::optional<int> choose_gpu(const Communicator& ranks, const RunOptions& options);

}  // namespace cementite::detail
