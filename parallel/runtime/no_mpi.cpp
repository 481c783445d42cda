// Replaces mpi.cpp in a build without MPI.

#include "cementite/core/error.hpp"
#include "cementite/parallel/runtime/launcher.hpp"
#include "cementite/parallel/runtime/network.hpp"

namespace cementite {

Communicator Communicator::world() {
  // Several launched processes would each solve the whole problem, unaware of the others.
  if (detail::least_launched_ranks() == 1) return {};
  throw InputError(
      "several ranks were started, but this build of Cementite has no MPI; install "
      "libopenmpi-dev and build again, or start one process");
}

Communicator Communicator::launched() { return Communicator::world(); }

void detail::finish_together(const Communicator&) {}

void detail::abort_ranks(int) {}

const char* detail::slurm_mpi_type() { return "none"; }

bool detail::elect_reporter(const Communicator&) { return true; }

}  // namespace cementite
