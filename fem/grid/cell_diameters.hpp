#pragma once

// The size of each cell, for terms that depend on the mesh.

#include "cementite/fem/grid/cell_data.hpp"

namespace cementite {

/// The diameter of each cell, taken as the longest distance between two of its nodes. It is the h
/// of stabilisation and penalty terms.
CellData<double> cell_diameters(const GridBase& grid);

}  // namespace cementite
