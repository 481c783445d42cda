#pragma once

#include "cementite/fem/grid/coloring/device_coloring.hpp"
#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"

namespace cementite::detail {

struct ColumnColors {
  Coloring owned;                   ///< all parts count the same colours
  DeviceArray<Index> of_node = {};  ///< with the ghosts; empty on one part
  DeviceArray<Index> rim = {};      ///< the rows that have ghosts
};

/// Colours the nodes of a symmetric pattern so that no row, on any part, has two columns of one
/// colour.
ColumnColors color_columns(const IndexMap& nodes, const Graph& graph);

}  // namespace cementite::detail
