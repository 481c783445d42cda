#pragma once

// The connected components of a grid across all parts, on the device.

#include "cementite/fem/grid/grid.hpp"

namespace cementite::detail {

/// Cells that share a node belong to one body, whose name is the lowest global number of its cells.
struct Bodies {
  DeviceArray<Index> cell_at;      ///< [node]: as lowest_cells gives it
  DeviceArray<GlobalIndex> names;  ///< [cell]
  DeviceArray<Index> first_cells;  ///< the owned cells after which bodies are named, ascending
};

/// The call is collective.
Bodies find_bodies(const GridBase& grid);

}  // namespace cementite::detail
