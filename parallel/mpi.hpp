#pragma once

// For programs that use MPI themselves. Only a build with MPI has this function.

#include <mpi.h>

#include "cementite/parallel/communicator.hpp"

namespace cementite {

/// The ranks of `comm`, which all call it together. Cementite's messages travel on a copy, so they
/// cannot meet yours. The result must end before MPI does, or stay unused from then on.
Communicator from_mpi(MPI_Comm comm);

}  // namespace cementite
