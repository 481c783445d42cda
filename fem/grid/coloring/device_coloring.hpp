#pragma once

#include <vector>

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

struct Coloring {
  DeviceArray<Index> cells;    ///< sorted by colour, ascending within one
  std::vector<Index> offsets;  ///< [colour + 1]
};

/// Colours the rows of a table of nodes by cell so that no two of one colour share a node. The
/// result is the same on every run.
Coloring color_on_device(const ExecutionSpace& space, const DeviceArray<Index>& cell_nodes,
                         int nodes_per_cell, Index n_nodes);

/// 0, 1, ..., size - 1 in a fixed order that looks random.
DeviceArray<Index> hashed_order(const ExecutionSpace& space, Index size);

/// Each cell's colour, just as the greedy method gives it when it takes the cells in `order`, but
/// found in parallel (Jones and Plassmann 1993). It takes few rounds if the order is random.
DeviceArray<Index> greedy_colors_in_parallel(const ExecutionSpace& space,
                                             const DeviceArray<Index>& cell_nodes,
                                             int nodes_per_cell, Index n_nodes,
                                             DeviceArray<Index> order);

}  // namespace cementite::detail
