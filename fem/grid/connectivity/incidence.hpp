#pragma once

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

/// The transpose of a table of nodes by cell: for each node, where it stands in the table.
/// Negative entries belong to no node; their places come after the last offset.
struct Incidence {
  DeviceArray<Index> offsets;  ///< [node + 1]
  DeviceArray<Index> places;   ///< cell * nodes per cell + local node, ascending for each node
};

Incidence make_incidence(const ExecutionSpace& space, const DeviceArray<Index>& cell_nodes,
                         Index n_nodes);

}  // namespace cementite::detail
