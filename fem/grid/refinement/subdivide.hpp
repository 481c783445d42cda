#pragma once

// Refinement and changes of geometry on a MeshData; refine.hpp describes the results. This header
// needs no Kokkos.

#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// What is needed to keep node sets that lie on the boundary from gaining interior nodes. It is
/// empty if the mesh has no node sets.
struct BoundarySets {
  std::vector<FacetIndex> facets = {};     ///< the mesh's boundary facets
  std::vector<bool> set_on_boundary = {};  ///< [node set], in the order of their names
};

/// Throws an InputError if `times` is negative, or if the refined mesh would overflow an Index.
void check_refinement(const MeshData& mesh, int times);

MeshData refine_mesh(MeshData mesh, int times, BoundarySets boundary);

MeshData change_geometry(MeshData mesh, CellGeometry geometry, BoundarySets boundary);

MeshData change_embedding(MeshData mesh, int dimension);

}  // namespace cementite::detail
