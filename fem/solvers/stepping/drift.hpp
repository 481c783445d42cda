#pragma once

#include "cementite/fem/dofs/constraints.hpp"

namespace cementite::detail {

/// Rounding in K u acts as a load in every step, however well each is solved. Over a time t it
/// moves u by about (rate M + K)^-1 times that load, where `rate` is 1 / t, or 2 / t^2 for an
/// equation of second order. This throws a SolverError if that leaves fewer than three digits of a
/// field.
template <class T>
void require_little_drift(const ConstraintHandler& constraints, const CsrMatrix<T>& M,
                          const CsrMatrix<T>& K, double rate, const Vector<T>& u);

}  // namespace cementite::detail
