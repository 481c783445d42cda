#pragma once

// What the set-up needs from other ranks. All call these together; one rank alone does nothing.

#include <vector>

#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"

namespace cementite::detail {

/// `numbers` has an entry for each of `from`. The owned ones hold -1, or `width` times a local node
/// of `to` plus a component. This fills in the ghosts, and gives `to` the ghosts that they need.
/// The nodes in `others`, and in `numbers`, follow that change.
void share_numbers(const IndexMap& from, const DeviceArray<Index>& numbers, NodeMap& to,
                   int width = 1, const std::vector<DeviceArray<Index>>& others = {});

/// Appends the rows of the ghosts of `rows`, and changes `columns` and `others` as above. Returns
/// the map of the entries, through which the new rows get their values.
NodeMap add_ghost_rows(const NodeMap& rows, Graph& graph, NodeMap& columns,
                       const std::vector<DeviceArray<Index>>& others);

}  // namespace cementite::detail
