#pragma once

// The distance-2 colouring of a matrix's columns that probing needs.

#include "cementite/fem/grid/coloring/device_coloring.hpp"
#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"

namespace cementite::detail {

struct ColumnColors {
  Coloring owned;                         ///< the owned nodes by colour; ranks agree on the colours
  DeviceArray<Index> of_node = {};        ///< [local node]: its colour; empty on a single rank
  DeviceArray<Index> boundary_rows = {};  ///< the owned rows that have ghost columns
};

/// Colours the nodes of a symmetric pattern so that no row, on any rank, has two columns of the
/// same colour. Collective.
ColumnColors color_columns(const IndexMap& nodes, const Graph& graph);

}  // namespace cementite::detail
