#pragma once

// The connected components of a graph whose edges are spread over the parts. This header needs no
// Kokkos.

#include <utility>
#include <vector>

#include "cementite/fem/dofs/multi_point/owner_lookup.hpp"

namespace cementite::detail {

/// Returns, for each of `vertices`, the lowest vertex that the `edges` of all parts connect it to.
/// A part stores only its edges and the vertices that it owns. A component of n vertices takes
/// O(log^2 n) exchanges. Collective.
std::vector<Index> lowest_connected(const OwnedRanges& ranges,
                                    std::vector<std::pair<Index, Index>> edges,
                                    const std::vector<Index>& vertices);

}  // namespace cementite::detail
