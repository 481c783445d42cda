#pragma once

// Selects a process's GPU at start-up. This header needs no Kokkos.

#include "cementite/parallel/binding/placement_plan.hpp"
#include "cementite/parallel/transport.hpp"

namespace cementite::detail {

/// Chooses the rank's GPU: from `options.devices`, or else from the plan, or else by the rank's
/// index on its node. Returns nullopt in a build without GPUs, and for a single process with
/// neither devices nor a plan. Throws an InputError if the GPU is not visible. Collective.
std::optional<int> choose_gpu(const Communicator& ranks, const RunOptions& options);

}  // namespace cementite::detail
