#pragma once

// Solves with one scalar mass matrix for all components of a field at once.

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite::detail {

/// Returns the u for which M u_c = f_c in each component c. `dofs` has one field, whose nodes
/// are the rows of M, and f is overwritten. With hanging nodes, the equations are those of the
/// continuous fields. Collective.
Vector<double> solve_mass(const CsrMatrix<double>& M, const DofHandlerBase& dofs,
                          Vector<double>& f);

}  // namespace cementite::detail
