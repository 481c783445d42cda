#pragma once

// The linear system as it passes from the sources that include Kokkos to those that include PETSc.
// This header depends on neither.

#include <string>
#include <vector>

#include "cementite/fem/linalg/host_rows.hpp"
#include "cementite/fem/solvers/petsc/petsc_request.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail::petsc {

/// [vector][owned entry]
using HostVectors = std::vector<std::vector<double>>;

/// One field of a system that has several, as PCFIELDSPLIT needs it.
struct HostField {
  std::string name;
  int n_components = 1;
  std::vector<Index> rows;  ///< the field's local rows, ascending
  HostVectors modes;        ///< its near null space, over all owned rows of the system
};

/// One rank's rows of K u = f, on the host and in double.
struct HostSystem {
  Communicator ranks;
  HostRows<double> K;
  int block_size = 1;
  std::vector<double> f;
  std::vector<double> u;   ///< the initial guess, and then the solution
  bool single = false;     ///< whether the caller stores u in float
  HostVectors null_space;  ///< the vectors that K maps to zero
  HostVectors modes;
  std::vector<HostField> fields;  ///< empty unless there are several fields
};

/// The host side of solve_with_petsc. It moves from `system.K`, and leaves the solution in
/// `system.u`.
PetscResult solve_on_host(HostSystem& system, const PetscRequest& request);

}  // namespace cementite::detail::petsc
