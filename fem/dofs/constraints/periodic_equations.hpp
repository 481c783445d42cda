#pragma once

#include <vector>

#include "cementite/fem/dofs/constraints/elimination.hpp"
#include "cementite/fem/dofs/constraints/field_nodes.hpp"
#include "cementite/fem/dofs/periodic.hpp"

namespace cementite::detail {

struct PeriodicEquations {
  std::vector<Tie> equations;
  std::vector<HostPoint> jump_points;  ///< where the jump is needed, if there is one
};

/// Matches the nodes of each pair. The jump's values at the points, [point][jump.size], are to be
/// the constants whose terms are numbered from `first_constant`.
PeriodicEquations periodic_equations(const FieldNodes& nodes, const Periodic& condition,
                                     int dimension, Index first_constant);

}  // namespace cementite::detail
