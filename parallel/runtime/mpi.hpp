#pragma once

// For the few sources that are compiled with MPI's headers.

#include <mpi.h>

#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// Starts MPI unless the program has. If it did, MPI ends with the program.
void start_mpi();

bool mpi_has_ended();

/// For ranks of MPI, or a process alone.
MPI_Comm comm_of(const Communicator& ranks);

}  // namespace cementite::detail
