#pragma once

// Meshes that owe nothing to the order or the regularity of a generated box.

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::test {

/// Moves every coordinate by up to `distance`, at random.
MeshData distorted(MeshData mesh, double distance);

/// The same cells, without sets: nodes and cells are shuffled, and each cell is turned so that its
/// vertices come in another order.
MeshData scrambled(const MeshData& mesh);

/// Triangles round a node, or tetrahedra round an edge.
MeshData fan(Shape shape, Index n_cells);

}  // namespace cementite::test
