#pragma once

// What passes from the sources that see Kokkos to those that see PETSc. This header needs neither.

#include <string>
#include <vector>

#include "cementite/fem/linalg/host_rows.hpp"
#include "cementite/fem/solvers/petsc/petsc_request.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite::detail::petsc {

/// [vector][owned entry]
using HostVectors = std::vector<std::vector<double>>;

struct HostField {
  std::string name;
  int n_components = 1;
  std::vector<Index> rows;  ///< local and ascending
  HostVectors modes;        ///< over all owned rows
};

/// One rank's share of K u = f.
struct HostSystem {
  Communicator ranks;
  HostRows<double> K;
  int block_size = 1;
  std::vector<double> f;
  std::vector<double> u;  ///< the guess, and then the solution
  bool single = false;    ///< whether u will be kept in float
  HostVectors null_space;
  HostVectors modes;
  std::vector<HostField> fields;  ///< empty unless there are several
};

/// Does the work of solve_with_petsc, and uses up the system's K.
PetscResult solve_on_host(HostSystem& system, const PetscRequest& request);

}  // namespace cementite::detail::petsc
