#pragma once

// Greedy colouring of cells on the device, for the assemblers and for multigrid.

#include <vector>

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

/// The cells of each colour, in CSR.
struct Coloring {
  DeviceArray<Index> cells;    ///< sorted by colour, ascending within one
  std::vector<Index> offsets;  ///< [colour + 1]
};

/// Colours the cells of `cell_nodes`, of shape [cell][nodes_per_cell], so that no two cells of one
/// colour share a node. The result is the same on every run.
Coloring color_on_device(const ExecutionSpace& space, const DeviceArray<Index>& cell_nodes,
                         int nodes_per_cell, Index n_nodes);

/// A fixed pseudo-random permutation of 0, 1, ..., size - 1.
DeviceArray<Index> hashed_order(const ExecutionSpace& space, Index size);

/// Each cell's colour, exactly as sequential greedy colouring gives it when it takes the cells in
/// `order`, but found in parallel (Jones and Plassmann 1993). A random order needs few rounds.
DeviceArray<Index> greedy_colors_in_parallel(const ExecutionSpace& space,
                                             const DeviceArray<Index>& cell_nodes,
                                             int nodes_per_cell, Index n_nodes,
                                             DeviceArray<Index> order);

}  // namespace cementite::detail
