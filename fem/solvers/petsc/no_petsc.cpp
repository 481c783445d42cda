// Replaces the sources that need PETSc's headers, in a build without PETSc.

#include "cementite/core/error.hpp"
#include "cementite/fem/solvers/petsc/host_system.hpp"

namespace cementite::detail {

std::string objection_to_petsc() {
  return "this build of Cementite has no PETSc; install petsc-dev and libopenmpi-dev and build "
         "again, or use another solver";
}

PetscResult petsc::solve_on_host(HostSystem&, const PetscRequest&) {
  throw InputError(objection_to_petsc());
}

}  // namespace cementite::detail
