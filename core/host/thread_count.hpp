#pragma once

// How many threads a process may keep busy without oversubscribing its node. This header needs no
// Kokkos.

namespace cementite::detail {

/// Records how many processes of the job run on this node, and how many of them may run on the same
/// CPUs as this one. Both counts include this process.
void share_cpus(int processes_on_node, int processes_on_own_cpus);

/// This process's share of `cpus`, within the CPU quota of its container. It is at least 1.
int share_of(int cpus);

/// OMP_NUM_THREADS if it is set, and otherwise this process's share of the CPUs that it may run on.
int host_threads();

}  // namespace cementite::detail
