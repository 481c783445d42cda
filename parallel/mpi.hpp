#pragma once

// Interoperation with programs that use MPI themselves. Only a build with MPI provides it.

#include <mpi.h>

#include "cementite/parallel/communicator.hpp"

namespace cementite {

/// Returns a Communicator of the ranks of `comm`. This is a collective call. Cementite sends its
/// messages on a duplicate of `comm`, so they cannot match yours. The result must not be used after
/// MPI_Finalize. Throws an MpiError if MPI is not running, and an InputError for MPI_COMM_NULL.
Communicator from_mpi(MPI_Comm comm);

}  // namespace cementite
