#pragma once

// A check of the rounding error that accumulates over a run of time steps.

#include "cementite/fem/dofs/constraints.hpp"

namespace cementite::detail {

/// Throws a SolverError if drift leaves a field fewer than three correct digits. The rounding error
/// of K u acts as a load in every step, however accurately the step is solved. Over a time t, it
/// moves u by about (rate M + K)^-1 times that load, where `rate` is 1 / t, or 2 / t^2 for an
/// equation of second order.
template <class T>
void require_little_drift(const ConstraintHandler& constraints, const CsrMatrix<T>& M,
                          const CsrMatrix<T>& K, double rate, const Vector<T>& u);

}  // namespace cementite::detail
