#pragma once

// Carries the sets, tags and sections of a mesh over to its children; refine.hpp gives the rule for
// node sets.

#include <cstdint>
#include <functional>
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

/// Replaces each member by the cells from its entry of `first_children` to the next entry.
PackedSets<Index> children_of_cells(const ExecutionSpace& space,
                                    const DeviceArray<Index>& first_children,
                                    const PackedSets<Index>& sets);

/// One bit for each node set of a batch.
using SetBits = std::uint64_t;

/// Up to 64 node sets, for kernels.
struct NodeSetBatch {
  int n_sets = 0;
  DeviceArray<SetBits> bits;       ///< [node]: the sets that hold it
  SetBits boundary_bits = 0;       ///< the sets that lie on the boundary
  DeviceArray<Index> on_boundary;  ///< [node], if there are such sets

  /// The sets that a new node may join.
  [[nodiscard]] KOKKOS_FUNCTION SetBits open_to(Index node) const {
    return boundary_bits != 0 && on_boundary(node) == 0 ? ~boundary_bits : ~SetBits{0};
  }
};

using BatchVisitor = std::function<void(const NodeSetBatch&)>;

/// `boundary` has the facets of `mesh`, whose nodes may be more than the sets know.
void for_each_batch(const ExecutionSpace& space, const PackedSets<Index>& sets,
                    const DeviceMesh& mesh, const BoundarySets& boundary,
                    const BatchVisitor& visit);

/// Returns the sets after `spread` has given bits to the new nodes of `mesh`.
PackedSets<Index> grown_node_sets(const ExecutionSpace& space, const PackedSets<Index>& sets,
                                  const DeviceMesh& mesh, const BoundarySets& boundary,
                                  const BatchVisitor& spread);

/// Replaces `labelled` by its subdivision `fine` with all labels, and `boundary` by that of `fine`.
void inherit_labels(const ExecutionSpace& space, const Subdivided& fine, LabelledMesh& labelled,
                    BoundarySets& boundary);

}  // namespace cementite::detail
