#pragma once

// The partition of a refined grid. Each part refines all its cells, and drops the children that lie
// beyond its new ghost layers. Children keep their parent's owner, and get the global numbers that
// refining the whole mesh gives.

#include "cementite/fem/grid/refinement/labelled_mesh.hpp"
#include "cementite/fem/grid/refinement/subdivide.hpp"

namespace cementite::detail {

/// [cell]: the number of pyramids that precede it in the whole mesh. Each has 10 children, not 8,
/// which shifts later numbers. The list is empty if no part has pyramids. The call is collective.
std::vector<GlobalIndex> count_pyramids_before(const GridBase& grid);

/// Removes from `fine`, which has all children of the grid's cells, what this part need not hold.
/// Returns the partition of the rest, and their numbers among all children.
std::pair<LocalPartition, DeviceArray<Index>> trim_refined_part(
    const GridBase& grid, const std::vector<GlobalIndex>& pyramids_before, const Lineage& lineage,
    LabelledMesh& fine);

}  // namespace cementite::detail
