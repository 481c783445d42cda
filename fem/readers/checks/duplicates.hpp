#pragma once

// Nodes that lie in one place, and cells that are listed twice. Each function gives, for every node
// or cell, the lowest one that it is the same as.

#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// Among all nodes. With `between_bodies`, those of one body stay apart, as the sides of a crack.
std::vector<Index> coincident_nodes(const MeshData& mesh, bool between_bodies);

/// Cells of one kind with the same nodes, in any order.
std::vector<Index> repeated_cells(const MeshData& mesh);

}  // namespace cementite::detail
