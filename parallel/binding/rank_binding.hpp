#pragma once

// Selects a process's cores and GPU at start-up. Both functions are collective. This header needs
// no Kokkos.

#include "cementite/parallel/binding/placement_plan.hpp"
#include "cementite/parallel/transport.hpp"

namespace cementite::detail {

/// Returns this process's placement, or nullopt if no plan has been applied. If CEMENTITE_PLAN
/// names a plan, the first call with all the launched ranks applies it.
const std::optional<RankPlacement>& planned_placement(const Communicator& ranks);

/// Chooses the rank's GPU: from `options.devices`, or else from the plan, or else by the rank's
/// index on its node. Returns nullopt in a build without GPUs, and for a single process with
/// neither devices nor a plan. Throws an InputError if the GPU is not visible.
std::optional<int> choose_gpu(const Communicator& ranks, const RunOptions& options);

}  // namespace cementite::detail
