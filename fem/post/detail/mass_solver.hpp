#pragma once

// Solves with one scalar mass matrix for all components of a field at once.

#include "cementite/fem/linalg/csr_matrix.hpp"

namespace cementite::detail {

/// Returns the u for which M u_c = f_c in each component c. The entries of f are [row of M][c],
/// with `width` components, and are overwritten. Collective.
Vector<double> solve_mass(const CsrMatrix<double>& M, int width, Vector<double>& f);

}  // namespace cementite::detail
