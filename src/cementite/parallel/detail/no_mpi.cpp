// In place of mpi.cpp, in a build without MPI.

#include "cementite/core/error.hpp"
#include "cementite/parallel/detail/network.hpp"

namespace cementite {

Communicator Communicator::world() {
  // Else each rank would take its own part for the whole problem.
  if (!detail::launcher_started_several()) return {};
  throw InputError(
      "several ranks were started, but this build of Cementite has no MPI; install "
      "libopenmpi-dev and build again, or start one process");
}

Communicator Communicator::launched() { return Communicator::world(); }

bool detail::elect_reporter(const Communicator&) { return true; }

}  // namespace cementite
