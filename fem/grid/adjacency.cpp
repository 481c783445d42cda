// Adjacency answers each query by searching the cells around one node.

#include "cementite/fem/grid/adjacency.hpp"

#include <algorithm>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/checks/mesh_checks.hpp"
#include "cementite/fem/grid/connectivity/cell_table.hpp"

namespace cementite {
namespace {

constexpr const char* entity_names[] = {"vertex", "edge", "face"};

void check_number(const std::string& owner, const char* what, Index number, Index count) {
  if (number >= 0 && number < count) return;
  throw InputError(
      detail::text(owner, " has no ", what, " ", number, "; it has ", count, ", numbered from 0"));
}

/// A shape's vertices, edges or faces.
const std::vector<ShapeEntity>& entities(Shape shape, int dim) {
  static const auto all = [] {
    std::array<std::array<std::vector<ShapeEntity>, 3>, 7> lists;
    for (std::size_t s = 0; s < lists.size(); ++s) {
      const ReferenceShape one = reference_shape(static_cast<Shape>(s));
      for (int v = 0; v < one.n_vertices; ++v) lists[s][0].push_back({1, {v}});
      lists[s][1].assign(one.edges, one.edges + one.n_edges);
      lists[s][2].assign(one.faces, one.faces + one.n_faces);
    }
    return lists;
  }();
  return all[static_cast<int>(shape)][dim];
}

std::vector<Index> sorted_unique(std::vector<Index> values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

}  // namespace

std::vector<std::span<const Index>> nodes_by_cell(const MeshData& mesh) {
  if (mesh.cells.empty()) return {};
  const detail::CellTable table = detail::cell_table(mesh);
  std::vector<std::span<const Index>> nodes(table.n_cells());
  for (Index cell = 0; cell < table.n_cells(); ++cell) nodes[cell] = table[cell];
  return nodes;
}

struct Adjacency::Tables {
  explicit Tables(MeshData data)
      : mesh(std::move(data)), cells(detail::cell_table(mesh)), around(cells) {}

  /// The grid's nodes at the vertices of an entity, sorted, so that all its cells give the same
  /// list.
  [[nodiscard]] std::vector<Index> vertices(Index cell, const ShapeEntity& entity) const {
    std::vector<Index> nodes(entity.size);
    for (int k = 0; k < entity.size; ++k) nodes[k] = cells[cell][entity.vertices[k]];
    return sorted_unique(std::move(nodes));
  }

  [[nodiscard]] std::vector<EntityIndex> neighbors(Index cell, int dim, int number) const {
    check_number("the grid", "cell", cell, cells.n_cells());
    const auto& own = entities(mesh.kind(cell).shape, dim);
    check_number("a " + name(mesh.kind(cell)), entity_names[dim], number,
                 static_cast<Index>(own.size()));
    const auto wanted = vertices(cell, own[number]);
    std::vector<EntityIndex> found;
    for (const Index other : around[wanted[0]]) {
      if (other == cell) continue;
      const auto& theirs = entities(mesh.kind(other).shape, dim);
      for (int k = 0; k < std::ssize(theirs); ++k) {
        if (vertices(other, theirs[k]) == wanted) found.push_back({other, k});
      }
    }
    return found;
  }

  MeshData mesh;
  detail::CellTable cells;
  detail::CellsByNode around;
};

Adjacency::Adjacency(MeshData mesh) {
  detail::check_mesh(mesh);
  tables_ = std::make_shared<const Tables>(std::move(mesh));
}

std::span<const Index> Adjacency::cells_around(Index node) const {
  check_number("the grid", "node", node, tables_->cells.n_nodes);
  return tables_->around[node];
}

std::vector<Index> Adjacency::cell_neighbors(Index cell) const {
  check_number("the grid", "cell", cell, tables_->cells.n_cells());
  std::vector<Index> found;
  for (const Index node : tables_->cells[cell]) {
    for (const Index other : tables_->around[node]) {
      if (other != cell) found.push_back(other);
    }
  }
  return sorted_unique(std::move(found));
}

std::vector<EntityIndex> Adjacency::vertex_neighbors(Index cell, int vertex) const {
  return tables_->neighbors(cell, 0, vertex);
}

std::vector<EntityIndex> Adjacency::edge_neighbors(Index cell, int edge) const {
  return tables_->neighbors(cell, 1, edge);
}

std::vector<EntityIndex> Adjacency::face_neighbors(Index cell, int face) const {
  return tables_->neighbors(cell, 2, face);
}

std::vector<Index> Adjacency::vertex_star(Index node) const {
  std::vector<Index> found;
  for (const Index cell : cells_around(node)) {
    for (const ShapeEntity& edge : entities(tables_->mesh.kind(cell).shape, 1)) {
      const Index a = tables_->cells[cell][edge.vertices[0]];
      const Index b = tables_->cells[cell][edge.vertices[1]];
      if (a == node || b == node) found.insert(found.end(), {a, b});
    }
  }
  return sorted_unique(std::move(found));
}

}  // namespace cementite
