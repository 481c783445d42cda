#pragma once

// Any number of cell sets as one number for each cell.

#include <map>
#include <string>
#include <vector>

#include "cementite/fem/grid/grid.hpp"

namespace cementite::detail {

/// Cells are of one class if they lie in the same sets. The numbers are the same on all parts.
struct SetClasses {
  std::vector<Index> of_cells;
  std::map<std::string, std::vector<Index>> of_sets;  ///< the classes that make up each set
};

/// All parts call it together.
SetClasses classify_cells(const GridBase& grid);

}  // namespace cementite::detail
