#pragma once

// PETSc as a back end, on the host and in double. This header needs none of PETSc's.

#include <span>

#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/solvers/petsc/petsc_request.hpp"

namespace cementite::detail {

/// Solves K u = f, from what u holds if that is better than zero. A solve that fails returns, and
/// its result says why. Options that PETSc refuses or never reads are an InputError, and so is a
/// build without PETSc.
///
/// `null_space` spans the vectors that K annihilates, and u comes out orthogonal to them. `modes`
/// are those that it nearly annihilates; left out, they come from K's dof handler. Neither need be
/// orthogonal.
template <class T>
PetscResult solve_with_petsc(const CsrMatrix<T>& K, const Vector<T>& f, Vector<T>& u,
                             const PetscRequest& request,
                             std::span<const Vector<T>> null_space = {},
                             std::span<const Vector<T>> modes = {});

}  // namespace cementite::detail
