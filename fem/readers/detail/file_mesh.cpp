// Turns a FileMesh into MeshData: finds the space dimension, and matches lower-dimensional elements
// and surfaces to the cells' facets.

#include "cementite/fem/readers/detail/file_mesh.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/checks/mesh_checks.hpp"
#include "cementite/fem/readers/checks/mend_mesh.hpp"

namespace cementite::detail {
namespace {

bool all_alike(const std::vector<CellKind>& kinds) {
  return std::ranges::all_of(kinds, [&](CellKind kind) { return kind == kinds[0]; });
}

/// Flags the nodes that occur in `cells`. A bit vector is small enough to stay in the cache.
std::vector<bool> used_nodes(const std::vector<Index>& cells, std::size_t n_nodes) {
  std::vector<bool> used(n_nodes);
  for (const std::size_t node : cells) used[node] = true;
  return used;
}

/// The dimension of the space that the cells lie in. Trailing axes are dropped while the cells'
/// extent along them is no more than single-precision rounding.
int space_dimension(const std::vector<double>& coordinates, const MeshData& mesh) {
  const int cell_dim = mesh.cell_dimension();
  if (cell_dim == 3) return 3;
  double extent[3];
  for (int d = 0; d < 3; ++d) {
    double lower = std::numeric_limits<double>::max();
    double upper = -lower;
    for (const std::size_t node : mesh.cells) {
      lower = std::min(lower, coordinates[3 * node + d]);
      upper = std::max(upper, coordinates[3 * node + d]);
    }
    extent[d] = upper - lower;
  }
  int dim = 3;
  while (dim > cell_dim && extent[dim - 1] <= 1e-6 * std::ranges::max(extent)) --dim;
  return dim;
}

void take_nodes(std::vector<double> coordinates, MeshData& mesh) {
  const std::size_t dim = space_dimension(coordinates, mesh);
  if (static_cast<int>(dim) > mesh.cell_dimension()) mesh.embedding_dimension = dim;
  if (dim < 3) {
    const std::size_t size = coordinates.size() / 3 * dim;
    for (std::size_t i = 0; i < size; ++i) coordinates[i] = coordinates[i / dim * 3 + i % dim];
    coordinates.resize(size);
  }
  mesh.coordinates = std::move(coordinates);
}

/// For each element, the facet that it covers, in the lower-numbered cell; the cell is -1 if there
/// is none. This takes one pass over the cells, and looks up only those facets whose vertices all
/// occur in `elements`.
std::vector<FacetIndex> find_facets(const MeshData& mesh, const FileElements& elements) {
  std::vector<FacetIndex> found(elements.size(), {-1, 0});
  if (found.empty()) return found;
  const CellTable lower = elements.table();
  std::vector<std::pair<FacetKey, Index>> wanted(found.size());
  for (Index i = 0; i < elements.size(); ++i) {
    const int n_vertices = elements.kinds.empty() ? 1 : n_nodes(elements.kinds[i].shape);
    wanted[i] = {facet_key(lower[i], {n_vertices, {0, 1, 2, 3}}), i};
  }
  std::ranges::sort(wanted);
  const std::vector<bool> marked = used_nodes(elements.nodes, mesh.n_nodes());
  const CellTable table = cell_table(mesh);
  for (Index cell = 0, end = table.n_cells(); cell < end; ++cell) {
    const auto nodes = table[cell];
    const ReferenceShape& shape = shape_of(mesh.kind(cell));
    int n_marked = 0;
    for (int v = 0; v < shape.n_vertices; ++v) n_marked += static_cast<int>(marked[nodes[v]]);
    for (int f = 0; n_marked >= shape.dim && f < shape.n_facets; ++f) {
      const ShapeEntity& facet = shape.facets[f];
      const auto is_marked = [&](int v) { return marked[nodes[v]]; };
      if (!std::all_of(facet.vertices, facet.vertices + facet.size, is_marked)) continue;
      const FacetKey key = facet_key(nodes, facet);
      for (auto match = std::ranges::lower_bound(wanted, std::pair(key, 0));
           match != wanted.end() && match->first == key && found[match->second].cell < 0; ++match) {
        found[match->second] = {cell, f};
      }
    }
  }
  return found;
}

[[noreturn]] void fail_orphan(const FileMesh& file, int dim, Index element,
                              const std::string& why) {
  throw InputError(
      text(file.source, ": ", file.describe(dim, element), why, "; ", file.orphan_cure));
}

void make_facet_sets(const FileMesh& file, int dim, MeshData& mesh) {
  const FileElements& elements = file.elements[dim];
  const bool all = file.refuse_all_orphans && dim > 0;
  if (elements.sets.empty() && !all) return;
  const std::vector<FacetIndex> facets = find_facets(mesh, elements);
  for (const auto& [name, members] : elements.sets) {
    auto& set = mesh.facet_sets[name];
    for (const Index member : members) {
      if (facets[member].cell >= 0) {
        set.push_back(facets[member]);
      } else {
        fail_orphan(file, dim, member, " of the set '" + name + "' is not a facet of any cell");
      }
    }
    normalize_set(name, set, mesh.kinds, mesh.n_cells());
  }
  for (Index i = 0; all && i < elements.size(); ++i) {
    if (facets[i].cell < 0) fail_orphan(file, dim, i, " is not a facet of any cell");
  }
}

void add_surfaces(const FileMesh& file, MeshData& mesh) {
  if (file.surfaces.empty()) return;
  const CellTable table = cell_table(mesh);
  const auto find_facet = [&](Index cell, const FacetKey& key) {
    const ReferenceShape& shape = shape_of(mesh.kind(cell));
    int facet = shape.n_facets - 1;
    while (facet >= 0 && facet_key(table[cell], shape.facets[facet]) != key) --facet;
    return facet;
  };
  std::optional<CellsByNode> cells_at;
  const auto is_free = [&](const FileSide& side) {
    if (!cells_at) cells_at.emplace(table);
    auto cells = (*cells_at)[side.key[0]];
    for (const Index node : side.key) {
      if (node >= 0 && (*cells_at)[node].size() < cells.size()) cells = (*cells_at)[node];
    }
    return std::ranges::none_of(
        cells, [&](Index cell) { return cell != side.cell && find_facet(cell, side.key) >= 0; });
  };
  for (const auto& [name, sides] : file.surfaces) {
    std::vector<std::pair<FacetKey, FacetIndex>> found;
    for (const FileSide& side : sides) {
      const int facet = find_facet(side.cell, side.key);  // -1 if the side has collapsed
      if (facet < 0 || (side.only_if_free && !is_free(side))) continue;
      found.push_back({side.key, {side.cell, facet}});
    }
    if (found.empty()) continue;
    std::ranges::sort(found);
    auto& set = mesh.facet_sets[name];
    for (std::size_t i = 0; i < found.size(); ++i) {  // each once, even if both cells name it
      if (i == 0 || found[i].first != found[i - 1].first) set.push_back(found[i].second);
    }
    normalize_set(name, set, mesh.kinds, mesh.n_cells());
  }
}

void check_lines_in_solid(const FileMesh& file, const MeshData& mesh) {
  if (file.elements[1].size() == 0) return;
  const std::vector<bool> used = used_nodes(mesh.cells, mesh.n_nodes());
  const CellTable lines = file.elements[1].table();
  for (Index i = 0; i < lines.n_cells(); ++i) {
    for (const Index node : lines[i]) {
      if (!used[node]) fail_orphan(file, 1, i, " is a line with a node that no cell has");
    }
  }
}

void add_node_sets(const FileElements& elements, MeshData& mesh) {
  const CellTable table = elements.table();
  for (const auto& [name, members] : elements.sets) {
    auto& set = mesh.node_sets[name];
    for (const Index i : members) set.insert(set.end(), table[i].begin(), table[i].end());
  }
}

}  // namespace

CellTable FileElements::table() const {
  if (all_alike(kinds)) return {nodes, kinds.empty() ? 1 : n_nodes(kinds[0])};
  CellTable table{nodes};
  table.offsets.push_back(0);
  for (const CellKind kind : kinds) table.offsets.push_back(table.offsets.back() + n_nodes(kind));
  return table;
}

int FileMesh::cell_dimension() const {
  int dim = 3;
  while (dim > 0 && elements[dim].size() == 0) --dim;
  return dim;
}

MeshData make_mesh(FileMesh file, const ReadOptions& options) {
  const int dim = file.cell_dimension();
  if (dim == 0) {
    throw InputError(file.source + ": the file has no cells; mesh the model before you save it");
  }
  FileElements& cells = file.elements[dim];
  MeshData mesh;
  if (!file.describe) {
    file.describe = [&](int d, Index i) {
      return text("element ",
                  (file.elements[d].size() > 0 ? file.elements[d].tags : mesh.cell_tags)[i]);
    };
  }
  mesh.source = file.source;
  mesh.kinds = std::move(cells.kinds);
  if (all_alike(mesh.kinds)) mesh.kinds = std::vector{mesh.kinds[0]};
  mesh.cells = std::move(cells.nodes);
  take_nodes(std::move(file.coordinates), mesh);
  mesh.cell_tags = std::exchange(cells.tags, {});
  mesh.cell_sets = std::move(cells.sets);
  mesh.model = std::move(file.model);
  mesh.cell_sections = std::move(file.cell_sections);
  // Mending changes node and facet numbers, so it comes before the facet and node sets.
  mend_mesh(mesh, file, options, [&](Index cell) { return file.describe(dim, cell); });

  mesh.node_sets = std::move(file.node_sets);
  make_facet_sets(file, dim - 1, mesh);
  add_surfaces(file, mesh);
  if (dim == 3 && file.refuse_all_orphans) check_lines_in_solid(file, mesh);
  if (dim == 3) add_node_sets(file.elements[1], mesh);
  add_node_sets(file.elements[0], mesh);
  for (auto& [name, set] : mesh.cell_sets) normalize_set("cell", name, set, mesh.n_cells());
  for (auto& [name, set] : mesh.node_sets) normalize_set("node", name, set, mesh.n_nodes());
  return mesh;
}

}  // namespace cementite::detail
