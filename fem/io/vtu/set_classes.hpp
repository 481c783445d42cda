#pragma once

// Encodes any number of overlapping cell sets as one integer for each cell.

#include <map>
#include <string>
#include <vector>

#include "cementite/fem/grid/grid.hpp"

namespace cementite::detail {

/// Equivalence classes of cells: two cells are in one class if they belong to the same sets. The
/// classes have the same numbers on all parts.
struct SetClasses {
  DeviceArray<Index> of_cells;                        ///< [owned cell]: its class
  std::map<std::string, std::vector<Index>> of_sets;  ///< the classes that make up each set
};

/// Collective.
SetClasses classify_cells(const GridBase& grid);

}  // namespace cementite::detail
