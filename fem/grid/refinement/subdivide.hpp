#pragma once

// New meshes from old ones, on the host; see refine.hpp. Needs no Kokkos.

#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// What node sets need to grow: the boundary, and for each set whether it lies on that.
struct Surfaces {
  std::vector<FacetIndex> boundary = {};
  std::vector<bool> sets = {};
};

/// Throws if the result would be too large.
void check_refinement(const MeshData& mesh, int times);

MeshData refine_mesh(MeshData mesh, int times, Surfaces surfaces);

MeshData change_geometry(MeshData mesh, CellGeometry geometry, Surfaces surfaces);

MeshData change_embedding(MeshData mesh, int dimension);

}  // namespace cementite::detail
