#pragma once

#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// If a cell repeats nodes so as to be a triangle, a tetrahedron, a wedge or a pyramid, it becomes
/// one. Any other cell stays as it is.
void reduce_collapsed(CellKind& kind, std::vector<Index>& nodes);

}  // namespace cementite::detail
