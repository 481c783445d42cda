#pragma once

// New meshes from old ones, on the host; see refine.hpp. Needs no Kokkos.

#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// `boundary` is the mesh's boundary facets, which only node sets need.
MeshData refine_mesh(MeshData mesh, int times, std::vector<FacetIndex> boundary);
MeshData change_geometry(MeshData mesh, CellGeometry geometry, std::vector<FacetIndex> boundary);

MeshData change_embedding(MeshData mesh, int dimension);

}  // namespace cementite::detail
