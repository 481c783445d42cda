#pragma once

#include <complex>
#include <functional>

#include "cementite/fem/dofs/constraints.hpp"

namespace cementite::detail {

/// The longest step at which a method keeps a mode with this eigenvalue of K against M from
/// growing.
using StepLimit = std::function<double(std::complex<double>)>;

/// Throws a SolverError that names the longest stable step, if dt is above it. Else it returns a
/// step, at least dt, that is known to be stable. Neither matrix has had the constraints applied.
/// `cure` reads as in "take a theta of 0.5 or more".
template <class T>
double require_stable(double dt, const ConstraintHandler& constraints, CsrMatrix<T> M,
                      const CsrMatrix<T>& K, const StepLimit& limit, const char* cure);

}  // namespace cementite::detail
