#pragma once

// Fetches what the set-up needs from other ranks: the ghosts' coarse numbers and matrix rows. Both
// functions are collective, and do nothing on a single rank.

#include <vector>

#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"

namespace cementite::detail {

/// Completes a mapping from the entries of `from` to the nodes of `to`. In `numbers`, [local entry
/// of `from`], each owned entry holds -1 or node * width + component, for a local node of `to`.
///
/// Fills in the ghost entries from their owners, and replaces `to` by a map with the additional
/// ghosts that they refer to. That renumbers the old ghosts of `to`, so `numbers` and the arrays of
/// nodes in `others` are renumbered to match.
void update_ghost_numbers(const IndexMap& from, const DeviceArray<Index>& numbers, NodeMap& to,
                          int width = 1, const std::vector<DeviceArray<Index>>& others = {});

/// Appends to `graph` a row for each ghost of `rows`. The map `columns` gains ghosts and `others`
/// are renumbered, as in update_ghost_numbers. Returns an index map of the graph's entries, whose
/// halo exchange fills in the values of the new rows.
NodeMap add_ghost_rows(const NodeMap& rows, Graph& graph, NodeMap& columns,
                       const std::vector<DeviceArray<Index>>& others);

}  // namespace cementite::detail
