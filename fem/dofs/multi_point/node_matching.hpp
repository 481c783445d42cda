#pragma once

// Matches nodes by position, on whichever parts they lie. All functions are collective. This header
// needs no Kokkos.

#include <optional>
#include <vector>

#include "cementite/fem/dofs/multi_point/owner_lookup.hpp"
#include "cementite/fem/grid/detail/points.hpp"

namespace cementite::detail {

/// Returns the bounding box of the points of all parts, or nothing if there are none.
std::optional<BoundingBox> common_box(const Communicator& ranks,
                                      const std::vector<HostPoint>& points);

/// This part's nodes of a set.
struct NodesInSpace {
  std::vector<HostPoint> points;
  std::vector<Index> first_dofs;  ///< in global numbers, ascending
  BoundingBox box;                ///< of the set's nodes on all parts
};

struct MatchedNode {
  HostPoint point{};
  Index first_dof = -1;  ///< -1 if no node is in reach
};

/// Returns, for each of this part's `queries`, the nearest of all parts' `nodes` within `reach`.
std::vector<MatchedNode> nearest_nodes(const Communicator& ranks,
                                       const std::vector<HostPoint>& queries,
                                       const NodesInSpace& nodes, double reach);

/// Where a matching fails to be one-to-one.
struct MatchingFaults {
  std::vector<bool> repeated;  ///< [match]: an earlier one, here or on a lower part, has its node
  std::vector<bool> left_out;  ///< [node]: no part's match has it
};

MatchingFaults find_faults(const OwnedRanges& dofs, const std::vector<MatchedNode>& matches,
                           const NodesInSpace& nodes);

}  // namespace cementite::detail
