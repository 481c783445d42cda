#pragma once

// How TileKernel shares out a plan's cells and tiles, and its scratch, on the card at hand.

#include <optional>

#include "cementite/core/device/divisor.hpp"
#include "cementite/fem/assembly/scatter/stored_matrices.hpp"

namespace cementite::detail {

/// What is known when the kernel is compiled.
struct TilingRequest {
  int group_nodes[2];  ///< of each field, in a tile's rows and in its columns
  int point_numbers;   ///< of a staged point, besides its gradients
  bool splits_points;  ///< whether several lanes may stage one point
  int scalar_bytes;
  int most_lanes;  ///< that a multiprocessor has registers for
};

/// Tile (I, J) couples the nodes of group I with those of group J; see first_of_group.
struct Tiling {
  const Array<int, 2>* tiles;  ///< [tile]; a symmetric record takes those with I >= J
  Divisor n_tiles;
  Divisor n_groups;  ///< of rows
  Divisor n_points;
  int items_per_team;
  int lanes;
  int n_nodes;         ///< those of an item, and any padding
  int nodes_per_lane;  ///< whose gradients one lane stages
  int point_stride;    ///< in numbers
  int item_stride;
  int nodes_at;         ///< where the cells' own nodes stand in scratch, in bytes
  Divisor node_stride;  ///< from one cell's to the next's, in nodes
  bool coalesces;       ///< whether records pass through scratch, to be written in long runs
  std::size_t bytes;
};

/// Nothing if the points of one item do not fit in scratch.
std::optional<Tiling> make_tiling(AssemblyPlan& plan, const TilingRequest& request,
                                  const RecordFormat& format);

}  // namespace cementite::detail
