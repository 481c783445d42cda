#pragma once

// Matches the two sides of a periodic pair. The functions are collective, and refuse on all parts.

#include <string>
#include <vector>

#include "cementite/fem/dofs/constraints/field_nodes.hpp"
#include "cementite/fem/dofs/multi_point/node_matching.hpp"
#include "cementite/fem/dofs/periodic.hpp"

namespace cementite::detail {

/// Returns the field's owned nodes on one set, which are those of the `list`.
NodesInSpace side_of(const FieldNodes& nodes, const std::string& set,
                     const DeviceArray<Index>& list);

/// Refuses with the first `complaint` of any part that is not empty.
void refuse_if_any(const FieldNodes& nodes, const std::string& complaint);

/// Returns the largest distance between matching points.
double reach_of(const NodesInSpace& mirror, const NodesInSpace& image, double tolerance);

/// Returns where each point of the mirror expects its partner.
std::vector<HostPoint> mapped_points(const FieldNodes& nodes, const PeriodicPair& pair,
                                     const NodesInSpace& mirror, const NodesInSpace& image,
                                     int dim);

/// Returns the partner of each owned node of the mirror. Throws unless the matching is one-to-one.
std::vector<MatchedNode> match_sides(const FieldNodes& nodes, const PeriodicPair& pair,
                                     const NodesInSpace& mirror, const NodesInSpace& image,
                                     double tolerance);

/// Returns the pair's n x n rotation, row-major, or the identity. Entries at round-off level, such
/// as cos(pi / 2), become exact zeros.
std::vector<double> checked_rotation(const FieldNodes& nodes, const PeriodicPair& pair, int n);

}  // namespace cementite::detail
