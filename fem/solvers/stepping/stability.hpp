#pragma once

// The stability limit of conditionally stable time steppers.

#include <complex>
#include <functional>

#include "cementite/fem/dofs/constraints.hpp"

namespace cementite::detail {

/// Returns the longest step at which a method is stable for a mode with this eigenvalue of M^-1 K.
using StepLimit = std::function<double(std::complex<double>)>;

/// Returns a step of at least dt that is known to be stable. If dt is not stable, it throws a
/// SolverError that names the limit and ends with `cure`, such as "take a theta of 0.5 or more".
/// Neither matrix may have constraints applied.
template <class T>
double require_stable(double dt, const ConstraintHandler& constraints, CsrMatrix<T> M,
                      const CsrMatrix<T>& K, const StepLimit& limit, const char* cure);

}  // namespace cementite::detail
