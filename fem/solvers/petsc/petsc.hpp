#pragma once

// The PETSc back end, which solves on the host and in double. This header does not depend on
// PETSc's headers.

#include <span>

#include "cementite/fem/linalg/csr_matrix.hpp"
#include "cementite/fem/solvers/petsc/petsc_request.hpp"

namespace cementite::detail {

/// Solves K u = f, with u as the initial guess if its residual is smaller than that of zero. A
/// solve that fails to converge does not throw; the result gives the cause. Throws an InputError
/// for options that PETSc refuses or never reads, and in a build without PETSc.
///
/// `null_space` spans the vectors that K maps to zero, and the solution is orthogonal to them.
/// `modes` span the near null space, and by default come from K's dof handler. Neither set needs to
/// be orthogonal.
template <class T>
PetscResult solve_with_petsc(const CsrMatrix<T>& K, const Vector<T>& f, Vector<T>& u,
                             const PetscRequest& request,
                             std::span<const Vector<T>> null_space = {},
                             std::span<const Vector<T>> modes = {});

}  // namespace cementite::detail
