#pragma once

// The vertex space: the continuous order-1 subspace of a field. On the field's own grid it is the
// coarse level of p-multigrid, and on the parent of a refined grid that of geometric multigrid.

#include <optional>

#include "cementite/fem/solvers/multigrid/row_properties.hpp"
#include "cementite/fem/solvers/multigrid/subsystem.hpp"

namespace cementite::detail {

/// Whether the field has a node at each vertex of its cells.
bool has_vertex_nodes(const FieldInfo& field);

/// Whether the field is continuous and has nodes only at the vertices, so is its own vertex space.
bool is_vertex_field(const FieldInfo& field);

/// The coarse nodes are the grid's vertices and the singletons. They are numbered in the order of
/// the field's nodes, the fine nodes, that they coincide with.
struct VertexSpace {
  NodeMap nodes;
  /// [grid node]: its coarse node, or -1.
  DeviceArray<Index> of_grid_node;
  /// [owned coarse node]: a fine node at the same point.
  DeviceArray<Index> fine_nodes;
  /// [owned fine node]: an incidence entry of the node, grid cell * nodes per cell + local node.
  DeviceArray<Index> incidences;
  /// [cell block][local node][vertex]: the vertex's order-1 shape function at the node.
  DeviceArray<double> weights;
  /// [owned fine node]: a singleton's coarse node, or -1. Empty if there are no singletons.
  DeviceArray<Index> of_singleton = {};
  /// Set if the vertices are those of the parent grid. `of_grid_node` then refers to that grid, and
  /// `weights` are its ParentGrid::vertex_weights.
  std::optional<GridBase> parent = std::nullopt;
};

/// The vertex space whose nodes are those of `coarse`, a handler of order 1 on the grid of `dofs`
/// or on its parent. Both have one continuous field on all cells. Collective.
VertexSpace vertex_space_of(const DofHandlerBase& dofs, const DofHandlerBase& coarse);

/// Numbers the coarse nodes. `subsystem` must select `field`. Collective.
VertexSpace make_vertex_space(const DofHandlerBase& dofs, const FieldInfo& field,
                              const Subsystem& subsystem, const Singletons& singletons);

/// The pattern of the prolongator from the vertex space to the field.
Graph interpolation_graph(const DofHandlerBase& dofs, const VertexSpace& vertices);

/// The prolongator, which interpolates an order-1 function at the field's nodes. Its uncoupled rows
/// stay zero, so that coarse corrections leave constrained dofs unchanged. If `rows` is empty, all
/// count as coupled.
BlockMatrix interpolation(const DofHandlerBase& dofs, const VertexSpace& vertices, int width,
                          const Graph& graph, const RowProperties& rows);

/// The pattern of the order-1 matrix: the pairs of vertices that share a cell. A cell with hanging
/// nodes counts their masters among its vertices.
Graph vertex_graph(const DofHandlerBase& dofs, const VertexSpace& vertices);

/// The coarse modes, which are the fine modes' values at the owned coarse nodes.
NodeModes vertex_modes(const VertexSpace& vertices, int width, const NodeModes& modes);

}  // namespace cementite::detail
