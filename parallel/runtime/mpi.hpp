#pragma once

// Direct access to MPI, for the few sources that are compiled with MPI's headers.

#include <mpi.h>

#include <string>

#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// Initialises MPI unless the program has done so, and in that case also finalises MPI at exit.
void start_mpi();

/// Returns why this thread cannot call MPI, after `start_mpi` and without the other processes, or
/// an empty string.
std::string objection_to_mpi_here();

/// Whether MPI_Finalize has been called.
bool mpi_has_ended();

/// The MPI communicator behind `ranks`, or MPI_COMM_SELF for a process alone. Throws an InputError
/// for logical devices.
MPI_Comm comm_of(const Communicator& ranks);

}  // namespace cementite::detail
