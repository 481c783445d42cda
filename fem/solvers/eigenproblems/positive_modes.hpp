#pragma once

// Maxwell's eigenproblem, whose K has a zero eigenvalue for each gradient and for each hole.

#include "cementite/fem/solvers/eigenproblems/lobpcg.hpp"
#include "cementite/fem/solvers/multigrid/auxiliary/null_gradients.hpp"

namespace cementite::detail {

/// As lobpcg, but returns the lowest eigenvalues that are not zero. The search stays M-orthogonal
/// to the gradients of the `null` potentials. The zero modes that remain belong to the holes of the
/// domain, and are computed and left out. Throws an InputError if there are fewer than `count`.
Modes positive_modes(Pencil pencil, const std::vector<NullPotentials>& null, int count,
                     ModeOptions options);

/// Returns the Rayleigh quotient of edge fields that rotate about the domain's centre. It has the
/// magnitude of the lowest positive eigenvalues. K and M are unconstrained.
double quotient_of_rotation(const DofHandlerBase& dofs, const CsrMatrix<double>& K,
                            const CsrMatrix<double>& M);

}  // namespace cementite::detail
