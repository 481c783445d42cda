#pragma once

// Finds the cells of other parts that a radius may reach, however far beyond the ghost layer.

#include "cementite/fem/grid/cell_data.hpp"

namespace cementite::detail {

/// A map of the owned cells whose ghosts include every cell of another part that has its centroid
/// within `radius` of an owned one. Collective.
IndexMap map_nearby_cells(const CellData<Vec<3>>& centroids, double radius);

}  // namespace cementite::detail
