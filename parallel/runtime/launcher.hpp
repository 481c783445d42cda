#pragma once

// Reads what a launcher such as mpirun or srun tells a process through environment variables,
// without initialising MPI.

#include <optional>

namespace cementite::detail {

/// The number of ranks that the launcher started, or a lower bound if the launcher does not say.
int least_launched_ranks();

/// Whether MPI must be initialised to find the ranks: the launcher states several, or a launcher is
/// present that does not state their number.
bool launcher_may_have_started_several();

/// This process's rank among the launched processes on its node, if the launcher states it.
std::optional<int> launcher_local_rank();

/// The number of launched processes on this node, if the launcher states it.
std::optional<int> launcher_local_size();

}  // namespace cementite::detail
