#pragma once

// Finds the surfaces on which touching bodies are to be tied.

#include <set>
#include <vector>

#include "cementite/fem/readers/checks/facet_matching.hpp"

namespace cementite::detail {

/// The facets by which two bodies touch, as indices into the boundary. The finer side is secondary.
struct BodyTie {
  std::vector<Index> secondary, primary;
  double tolerance = 0;  ///< enough for the widest gap
  bool meshes_differ = false;
};

/// Returns a tie for each pair of bodies that have a surface in common, and that cross there or
/// have one of the `touching` pairs of cells. Facets whose vertices are all `tied` already are left
/// out; that list is [node], or empty.
std::vector<BodyTie> find_body_ties(const MeshData& mesh, const std::vector<KeyedFacet>& boundary,
                                    const std::set<std::pair<Index, Index>>& touching,
                                    const std::vector<bool>& tied);

}  // namespace cementite::detail
