#pragma once

// Makes a mesh from a file the one that its author meant, or refuses it.

#include "cementite/fem/grid/checks/jacobians.hpp"
#include "cementite/fem/readers/detail/file_mesh.hpp"

namespace cementite::detail {

/// Merges nodes, turns cells and drops those that are listed twice, in the mesh and in what `file`
/// still holds, and notes that in the mesh's model. It throws where the mesh has two meanings.
void mend_mesh(MeshData& mesh, FileMesh& file, const ReadOptions& options,
               const DescribeCell& describe);

}  // namespace cementite::detail
