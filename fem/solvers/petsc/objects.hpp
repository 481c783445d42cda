#pragma once

// Creates PETSc's matrices, vectors, null spaces and field splits from a HostSystem. All of these
// functions are collective.

#include "cementite/fem/solvers/petsc/host_system.hpp"
#include "cementite/fem/solvers/petsc/library.hpp"

namespace cementite::detail::petsc {

/// Creates a matrix from the owned rows, whose columns are global. Throws an InputError if the
/// system is too large for PetscInt.
Owned<Mat> make_matrix(const Session& session, HostRows<double> rows, int block_size);

/// Creates a vector that uses `values` as its storage. `values` must outlive the vector.
Owned<Vec> borrow_vector(const Session& session, std::vector<double>& values, int block_size);

/// Orthonormalises `vectors` into a MatNullSpace. The handle is null if they are all zero, or there
/// are none.
Owned<MatNullSpace> make_null_space(const Session& session, HostVectors vectors, int block_size);

/// Gives a PCFIELDSPLIT one split for each field, with the field's name, block size and near null
/// space, and the null vectors that vanish outside the field.
void name_splits(const Session& session, const HostSystem& system, PC pc);

}  // namespace cementite::detail::petsc
