#pragma once

// For the few sources that are compiled with MPI's headers.

#include <mpi.h>

#include "cementite/parallel/communicator.hpp"

namespace cementite {

struct Communicator::Handle {
  MPI_Comm comm;
};

namespace detail {

/// Starts MPI unless the program has. If it did, MPI ends with the program.
void start_mpi();

bool mpi_has_ended();

}  // namespace detail
}  // namespace cementite
