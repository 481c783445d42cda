#pragma once

// PETSc's objects for a system on the host. All ranks make them together.

#include "cementite/fem/solvers/petsc/host_system.hpp"
#include "cementite/fem/solvers/petsc/library.hpp"

namespace cementite::detail::petsc {

/// A system too large for PETSc's indices is an InputError.
Owned<Mat> make_matrix(const Session& session, HostRows<double> rows, int block_size);

/// A vector over `values`, which must outlive it.
Owned<Vec> borrow_vector(const Session& session, std::vector<double>& values, int block_size);

/// The span of some vectors, or null if they span nothing.
Owned<MatNullSpace> make_null_space(const Session& session, HostVectors vectors, int block_size);

/// Gives a PCFIELDSPLIT the system's fields by name, each with its block size, its modes and the
/// null vectors that lie within it.
void name_splits(const Session& session, const HostSystem& system, PC pc);

}  // namespace cementite::detail::petsc
