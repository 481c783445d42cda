#pragma once

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// Turns clockwise 2D cells and right-to-left lines, which renumbers their facets. It throws on
/// what turning would only hide: a tangled quadrilateral, or a cell folded over its neighbour.
/// The mesh must have cell tags.
void orient_cells(MeshData& mesh);

}  // namespace cementite::detail
