#pragma once

// The volumes and the centroids of a grid's cells.

#include "cementite/fem/grid/cell_data.hpp"

namespace cementite {

/// Each cell's volume, area or length, on the device.
[[nodiscard]] CellData<double> cell_volumes(const GridBase& grid);

/// Each cell's centre of volume. Coordinates beyond the grid's dimension are 0.
[[nodiscard]] CellData<Vec<3>> cell_centroids(const GridBase& grid);

}  // namespace cementite
