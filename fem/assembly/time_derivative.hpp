#pragma once

// What an implicit time stepper tells the routines that assemble its equations.

#include "cementite/fem/linalg/vector.hpp"

namespace cementite {

/// The time derivative of u within an implicit step, where it is a linear function of u. The
/// tangent of a residual r(u, du/dt) is then dr/du + shift dr/d(du/dt).
struct TimeDerivative {
  Vector<double> values;  ///< du/dt at the present u
  double shift = 0;       ///< its derivative with respect to u
};

}  // namespace cementite
