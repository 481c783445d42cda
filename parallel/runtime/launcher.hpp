#pragma once

// What mpirun, srun and their like tell a process through its environment.

#include <optional>

namespace cementite::detail {

/// The ranks that the launcher started, or as many as this process can tell that there are.
int least_launched_ranks();

/// Whether MPI has to be asked: there are several ranks, or a launcher that does not say.
bool launcher_may_have_started_several();

/// Among the launcher's processes on this node.
std::optional<int> launcher_local_rank();

}  // namespace cementite::detail
