#pragma once

#include <span>
#include <vector>

#include "cementite/fem/grid/grid.hpp"

namespace cementite::detail {

struct Locations {
  DeviceArray<Index> cells;       ///< [point]; -1 for a point in no cell
  DeviceArray<Vec<3>> reference;  ///< [point]
  DeviceArray<Index> misses;      ///< [point]: grows with its distance from the cell; 0 within
};

/// Finds points, laid out as [point][dimension], among some cells or, without a list, among all.
Locations locate_points(const GridBase& grid, const std::vector<Index>* cells,
                        std::span<const double> points, double tolerance);

/// Each of the grid's nodes, in the first of those cells that has it.
Locations locate_nodes(const GridBase& grid, const std::vector<Index>* cells);

}  // namespace cementite::detail
