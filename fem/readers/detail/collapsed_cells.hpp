#pragma once

// Converts degenerate cells, such as a hexahedron collapsed to a wedge, to their true shape.

#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// If a cell's repeated nodes make it a triangle, tetrahedron, wedge or pyramid, changes `kind` and
/// `nodes` to that shape. Any other cell is left as it is. `nodes` is in our order.
void reduce_collapsed(CellKind& kind, std::vector<Index>& nodes);

}  // namespace cementite::detail
