#pragma once

// The node-to-cell incidence on the device.

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

/// The transpose of a table of shape [cell][local node], in CSR: for each node, the entries of the
/// table that refer to it. Negative entries are padding, and are listed after the last offset.
struct Incidence {
  DeviceArray<Index> offsets;  ///< [node + 1]
  DeviceArray<Index> entries;  ///< cell * nodes per cell + local node, ascending for each node
};

Incidence make_incidence(const ExecutionSpace& space, const DeviceArray<Index>& cell_nodes,
                         Index n_nodes);

}  // namespace cementite::detail
