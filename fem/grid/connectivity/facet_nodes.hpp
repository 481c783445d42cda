#pragma once

// Lists the nodes that lie on facets, including the edge and face nodes of curved cells. This
// header needs no Kokkos.

#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// For each facet of a kind of cell, the local nodes on it.
std::vector<std::vector<int>> local_facet_nodes(CellKind kind);

/// All nodes on these facets, sorted.
std::vector<Index> facet_nodes(const MeshData& mesh, const std::vector<FacetIndex>& facets);

}  // namespace cementite::detail
