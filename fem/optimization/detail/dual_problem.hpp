#pragma once

// The dual of a convex subproblem with a few constraints. This header needs no Kokkos.

#include <functional>
#include <vector>

namespace cementite::detail {

/// What the minimum of the Lagrangian gives for some multipliers. All functions are of order 1.
struct DualSums {
  std::vector<double> values;     ///< [1 + constraint]: the objective, then the constraints
  std::vector<double> curvature;  ///< [constraint][constraint]: minus the dual's Hessian
};

using DualFunction = std::function<DualSums(const std::vector<double>& multipliers)>;

/// Improves the multipliers until they maximise the dual. They have an upper limit, which makes
/// each constraint a steep penalty where it cannot be met. Returns whether all can be met, and
/// throws a SolverError if the search fails.
bool maximize_dual(std::vector<double>& multipliers, const DualFunction& evaluate);

}  // namespace cementite::detail
