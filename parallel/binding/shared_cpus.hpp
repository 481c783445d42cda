#pragma once

// Divides a node's CPUs among the ranks that run on it. This header needs no Kokkos.

#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// Counts the ranks that compete with this one for CPUs, by comparing their affinity masks, and
/// passes the counts to share_cpus. Collective.
void find_shared_cpus(const Communicator& ranks);

}  // namespace cementite::detail
