#pragma once

// The node-to-cell incidence on the device.

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

struct DeviceMesh;

/// The transpose of a table of shape [cell][local node], in CSR: for each node, the entries of the
/// table that refer to it. Negative entries are padding, and are listed after the last offset.
struct Incidence {
  DeviceArray<Index> offsets;  ///< [node + 1]
  DeviceArray<Index> entries;  ///< cell * nodes per cell + local node, ascending for each node
};

Incidence make_incidence(const ExecutionSpace& space, const DeviceArray<Index>& cell_nodes,
                         Index n_nodes);

/// The incidence of the first `mesh.vertices_per_cell()` nodes of each cell. That is the width of
/// its table.
Incidence vertex_incidence(const ExecutionSpace& space, const DeviceMesh& mesh);

/// What lowest_cells gives for a node that no cell has.
inline constexpr Index unused_node = 0x7FFFFFFF;

/// [node]: the lowest cell that has it.
DeviceArray<Index> lowest_cells(const ExecutionSpace& space, const DeviceMesh& mesh);

/// Sets the marks of all nodes that the mesh's cells have.
void mark_used_nodes(const ExecutionSpace& space, const DeviceMesh& mesh,
                     const DeviceArray<Index>& marks, Index mark);

}  // namespace cementite::detail
