#pragma once

#include "cementite/fem/grid/cell_data.hpp"

namespace cementite {

/// The longest distance between two nodes of each cell: the h of stabilisations and penalties.
CellData<double> cell_diameters(const GridBase& grid);

}  // namespace cementite
