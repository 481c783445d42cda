#pragma once

// Turns the new cells of all parts into a partitioned grid: chooses their owners, and sends each
// cell to all parts that hold it. This runs on the host.

#include <vector>

#include "cementite/fem/grid/adaptivity/forest.hpp"

namespace cementite::detail {

/// Cells with what `adapt` keeps for them.
struct TravellingCells {
  /// A CellLink whose source is a global number of the old grid's cell_map.
  struct Link {
    GlobalIndex source = 0;
    GlobalIndex descent = 0;
  };

  MeshPart part;
  std::vector<Name> names = {};             ///< [node]
  std::vector<CellHistory> histories = {};  ///< [cell]
  std::vector<Index> offsets = {0};         ///< [cell + 1], in `links`
  std::vector<Link> links = {};
};

/// Takes the cells that this part has made, of whose partition only the `ids` are set, and returns
/// its new part. With `through_midpoints`, cells also count as touching where one has the midpoint
/// of the other's edge. The call is collective.
TravellingCells redistribute(const Communicator& ranks, TravellingCells made,
                             bool through_midpoints);

}  // namespace cementite::detail
