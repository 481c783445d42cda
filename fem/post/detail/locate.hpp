#pragma once

// Point location: finds the cell that contains each point, and the point's reference coordinates.

#include <span>
#include <vector>

#include "cementite/fem/grid/grid.hpp"

namespace cementite::detail {

struct Locations {
  DeviceArray<Index> cells;          ///< [point]; -1 for a point in no cell
  DeviceArray<Vec<3>> reference;     ///< [point]: the reference coordinates in that cell
  DeviceArray<Index> distance_keys;  ///< [point]: 0 inside the cell, else grows with distance
};

/// Locates points, given as [point][dimension], in the listed cells or, if `cells` is null, in all
/// cells. A point may lie outside its cell by `tolerance` times the cell's size.
Locations locate_points(const GridBase& grid, const std::vector<Index>* cells,
                        std::span<const double> points, double tolerance);

/// Locates each of the grid's nodes in the lowest-numbered of those cells that has the node.
Locations locate_nodes(const GridBase& grid, const std::vector<Index>* cells);

}  // namespace cementite::detail
