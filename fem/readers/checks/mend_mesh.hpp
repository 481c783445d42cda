#pragma once

// Repairs the unambiguous faults of a mesh from a file, and refuses the ambiguous ones.

#include "cementite/fem/grid/checks/jacobians.hpp"
#include "cementite/fem/readers/detail/file_mesh.hpp"

namespace cementite::detail {

/// Merges coincident nodes, reorients inverted cells and drops repeated cells. Updates both `mesh`
/// and the elements, sets and surfaces that remain in `file`, and adds notes to `mesh.model`.
/// Throws an InputError on degenerate, tangled or folded cells, and on contacts that `options` do
/// not allow.
void mend_mesh(MeshData& mesh, FileMesh& file, const ReadOptions& options,
               const DescribeCell& describe);

}  // namespace cementite::detail
