#pragma once

// What can be known of a system before it is solved, for the cost of a few products.

#include <string>

#include "cementite/fem/linalg/operator.hpp"

namespace cementite::detail {

/// Throws a SolverError if K or f holds NaN or infinity, or if K ignores a constant added to all
/// dofs or, where it is a CsrMatrix, to those of one connected body.
template <class T>
void check_system(const LinearOperator<T>& K, const Vector<T>& diagonal, const Vector<T>& f);

/// Why K cannot be symmetric positive definite, as in "K is not symmetric"; else empty.
template <class T>
std::string objection_to_cg(const LinearOperator<T>& K, const Vector<T>& diagonal);

}  // namespace cementite::detail
