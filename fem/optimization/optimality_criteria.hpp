#pragma once

// The design update by optimality criteria, for a compliance under a limit on the volume.

#include "cementite/fem/optimization/design.hpp"

namespace cementite {

/// The constraint Σ weights_k x_k <= limit. Behind a filter, the weights are the cells' volumes
/// after `apply_transpose`.
struct VolumeLimit {
  DesignValues weights;
  double limit;

  /// The bisection ends when (upper - lower) / (upper + lower) of the multiplier is at most this.
  double tolerance = 1e-3;
};

/// Multiplies each x_k by sqrt(-gradient_k / (m weights_k)), as far as the bounds allow, with the
/// multiplier m that bisection finds for the volume. A variable with a positive gradient falls as
/// far as it may. Collective, unless x is a list.
///
/// Throws an InputError, and leaves x as it was, unless the arguments match x and are finite, the
/// weights are positive, and x lies within its bounds and is not negative.
DesignStep optimality_criteria(const DesignVariables& x, const DesignValues& gradient,
                               const VolumeLimit& volume, const DesignBounds& bounds = {});

}  // namespace cementite
