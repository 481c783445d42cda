#pragma once

// Carries the sets, tags and sections of a mesh over to its children; refine.hpp gives the rule for
// node sets.

#include <vector>

#include "cementite/fem/grid/refinement/labelled_mesh.hpp"
#include "cementite/fem/grid/refinement/subdivide.hpp"

namespace cementite::detail {

/// What keeps node sets that lie on the boundary from gaining interior nodes.
struct BoundarySets {
  std::vector<bool> set_on_boundary = {};  ///< [node set]
  PackedSets<FacetIndex> facets = {};      ///< the boundary as one set, if some node set lies on it
};

/// The call is collective.
BoundarySets find_boundary_sets(const GridBase& grid);

/// Replaces `labelled` by its subdivision `fine` with all labels, and `boundary` by that of `fine`.
void inherit_labels(const ExecutionSpace& space, const Subdivided& fine, LabelledMesh& labelled,
                    BoundarySets& boundary);

}  // namespace cementite::detail
