#pragma once

// The launch configuration of TileKernel: how items, tiles and scratch memory are divided among
// teams and lanes on the present GPU.

#include <optional>

#include "cementite/core/device/divisor.hpp"
#include "cementite/fem/assembly/scatter/stored_matrices.hpp"

namespace cementite::detail {

/// The compile-time parameters of a TileKernel.
struct TilingRequest {
  int group_nodes[2];  ///< nodes of each field in a tile's rows, and in its columns
  int point_numbers;   ///< values in a staged point, besides those of its nodes
  int node_numbers;    ///< values for each node
  bool splits_points;  ///< whether several lanes may stage one point
  int scalar_bytes;
  int most_lanes;  ///< the lanes that a multiprocessor has registers for
};

/// Tile (I, J) couples the nodes of group I with those of group J; see first_of_group.
struct Tiling {
  const Array<int, 2>* tiles;  ///< [tile]: (I, J); symmetric storage keeps only I >= J
  Divisor n_tiles;             ///< for each item
  Divisor n_groups;            ///< groups of test nodes
  Divisor n_points;
  int items_per_team;
  int lanes;
  int n_nodes;          ///< an item's nodes, with any padding
  int nodes_per_lane;   ///< nodes whose gradients one lane stages
  int point_stride;     ///< in scalars
  int item_stride;      ///< in scalars
  int nodes_at;         ///< the offset of the geometry nodes in scratch, in bytes
  Divisor node_stride;  ///< between the geometry nodes of two cells, in nodes
  bool coalesces;       ///< whether matrices pass through scratch, for coalesced writes
  std::size_t bytes;    ///< the scratch memory of a team
};

/// Returns nothing if the points of a single item do not fit in scratch memory.
std::optional<Tiling> make_tiling(AssemblyPlan& plan, const TilingRequest& request,
                                  const StoredFormat& format);

}  // namespace cementite::detail
