#pragma once

// Queries on the host about the nodes of cells, and about which cells share a node, an edge or a
// face. This header needs no Kokkos.

#include <memory>
#include <span>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite {

/// The nodes of each cell, as [cell][local node]. The lists refer to `mesh.cells`, which must
/// outlive them.
std::vector<std::span<const Index>> nodes_by_cell(const MeshData& mesh);
void nodes_by_cell(const MeshData&&) = delete;

/// A vertex, an edge or a face, as a cell and the entity's local number in it.
struct EntityIndex {
  Index cell = 0;
  int entity = 0;

  friend constexpr bool operator==(const EntityIndex& a, const EntityIndex& b) {
    return a.cell == b.cell && a.entity == b.entity;
  }
};

/// Answers queries about single cells and nodes, from a host copy of a grid's cells. All lists are
/// sorted. A query throws an InputError if the grid has no such cell, node or entity. For kernels,
/// see Topology.
class Adjacency {
 public:
  explicit Adjacency(MeshData mesh);

  template <class GridType>
  explicit Adjacency(const GridType& grid) : Adjacency(grid.to_host()) {}

  /// The cells that have this node.
  [[nodiscard]] std::span<const Index> cells_around(Index node) const;

  /// The other cells that share a vertex with this one.
  [[nodiscard]] std::vector<Index> cell_neighbors(Index cell) const;

  /// The other cells that have this vertex, edge or face of `cell`, each with its own local number
  /// for the entity.
  [[nodiscard]] std::vector<EntityIndex> vertex_neighbors(Index cell, int vertex) const;
  [[nodiscard]] std::vector<EntityIndex> edge_neighbors(Index cell, int edge) const;
  [[nodiscard]] std::vector<EntityIndex> face_neighbors(Index cell, int face) const;

  /// This node and the vertices that an edge joins to it. The list is empty if the node is not a
  /// vertex.
  [[nodiscard]] std::vector<Index> vertex_star(Index node) const;

 private:
  struct Tables;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace cementite
