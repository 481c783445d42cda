#pragma once

// The facets of a mesh on the host, as surface facets. This header needs no Kokkos.

#include "cementite/fem/grid/mesh_data.hpp"
#include "cementite/fem/grid/overlap/surface_facet.hpp"

namespace cementite::detail {

/// The mesh must have plane cells in 2D or solid cells in 3D.
std::vector<SurfaceFacet> surface_facets(const MeshData& mesh, const std::vector<FacetIndex>& list,
                                         double reach = 0);

}  // namespace cementite::detail
