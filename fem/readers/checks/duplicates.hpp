#pragma once

// Finds coincident nodes and repeated cells. Each function maps every node or cell to the
// lowest-numbered one that it duplicates, or else to itself.

#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// Nodes that lie within coincidence_tolerance of each other. With `between_bodies`, two nodes of
/// the same body are not matched, so that cracks stay open.
std::vector<Index> coincident_nodes(const MeshData& mesh, bool between_bodies);

/// Cells of one kind with the same nodes, in any order.
std::vector<Index> repeated_cells(const MeshData& mesh);

}  // namespace cementite::detail
