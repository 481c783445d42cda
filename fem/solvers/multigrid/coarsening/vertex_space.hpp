#pragma once

// The continuous field of order 1 that lies within a field: the coarse level of p-multigrid.

#include "cementite/fem/solvers/multigrid/rows.hpp"
#include "cementite/fem/solvers/multigrid/subsystem.hpp"

namespace cementite::detail {

/// Whether the field has a node at each vertex of its cells.
bool has_vertex_nodes(const FieldInfo& field);

/// Whether it has no others, and is continuous.
bool is_vertex_field(const FieldInfo& field);

/// Its nodes are the grid's vertices and the pinned nodes, in the order of the field's nodes there.
struct VertexSpace {
  NodeMap nodes;
  DeviceArray<Index> of_grid_node;    ///< -1 where there is none
  DeviceArray<Index> fine_nodes;      ///< [node]: one of the field's at the same place
  DeviceArray<Index> origins;         ///< [the field's node]: as Numbering::first_places
  DeviceArray<double> weights;        ///< [block of cells][a cell's node][vertex]
  DeviceArray<Index> of_pinned = {};  ///< [the field's node], else -1; empty if there are no pins
};

/// `part` selects the field.
VertexSpace make_vertex_space(const DofHandlerBase& dofs, const FieldInfo& field,
                              const Subsystem& part, const Pins& pins);

Graph interpolation_graph(const DofHandlerBase& dofs, const VertexSpace& vertices);

/// The rows that are not coupled stay zero, so that corrections keep to the constraints.
BlockMatrix interpolation(const DofHandlerBase& dofs, const VertexSpace& vertices, int width,
                          const Graph& graph, const Rows& rows);

/// The pairs of vertices that share a cell.
Graph vertex_graph(const DofHandlerBase& dofs, const VertexSpace& vertices);

/// The modes' values at the vertices.
NodeModes vertex_modes(const VertexSpace& vertices, int width, const NodeModes& modes);

}  // namespace cementite::detail
