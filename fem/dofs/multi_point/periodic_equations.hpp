#pragma once

// Turns a periodic condition into linear equations between dofs, by matching nodes on the host.

#include <vector>

#include "cementite/fem/dofs/constraints/field_nodes.hpp"
#include "cementite/fem/dofs/multi_point/elimination.hpp"
#include "cementite/fem/dofs/periodic.hpp"

namespace cementite::detail {

/// Matching points of a pair's two sides, of which this part owns those on the mirror.
struct MatchedPoints {
  std::vector<HostPoint> mirror, image;
  double reach = 0;  ///< the largest distance that counts as a match
};

struct PeriodicEquations {
  GlobalIndex first_constant = 0;
  int jump_size = 0;
  MpcList equations = {};
  std::vector<HostPoint> jump_points = {};  ///< where to evaluate the jump; empty without one
  std::vector<MatchedPoints> matches = {};  ///< [pair]

  /// Registers a point at which the jump is needed, and returns the term number of its first value.
  Index sample(const HostPoint& x) {
    if (jump_size > 0) jump_points.push_back(x);
    return static_cast<Index>(first_constant + (std::ssize(jump_points) - 1) * jump_size);
  }
};

/// Appends the equations of one pair for an edge or a face field, without their serial numbers.
void add_moment_equations(const FieldNodes& nodes, const Periodic& condition,
                          const PeriodicPair& pair, PeriodicEquations& result);

/// Matches the nodes of each pair of sets, and returns the equations of the mirror nodes that this
/// part owns. Collective. The serial numbers of all parts' equations start at `first_serial`.
///
/// The caller evaluates the jump at `jump_points`, as [point][jump.size]; the equations refer to
/// those values as constants, with term numbers from `first_constant` on.
PeriodicEquations periodic_equations(const FieldNodes& nodes, const Periodic& condition,
                                     GlobalIndex first_constant, GlobalIndex first_serial);

/// Tells the grid the pairs of a condition that has been accepted, so that `adapt` keeps their
/// sides alike. Collective.
void remember_sides(const FieldNodes& nodes, const Periodic& condition,
                    const PeriodicEquations& found);

}  // namespace cementite::detail
