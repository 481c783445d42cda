#include "cementite/fem/grid/detail/mesh_checks.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

template <class Member>
void sort_unique(std::vector<Member>& members) {
  if (!std::is_sorted(members.begin(), members.end())) std::sort(members.begin(), members.end());
  members.erase(std::unique(members.begin(), members.end()), members.end());
}

std::string in_source(const std::string& source) { return source.empty() ? "" : " of " + source; }

}  // namespace

void check_mesh(const MeshData& mesh) {
  const ReferenceShape shape = reference_shape(mesh.shape);
  const auto dim = static_cast<std::size_t>(shape.dim);
  const auto n_vertices = static_cast<std::size_t>(shape.n_vertices);
  if (mesh.coordinates.size() % dim != 0) {
    throw InputError(text("the mesh has ", mesh.coordinates.size(), " coordinates, but a ",
                          name(mesh.shape), " mesh needs ", dim, " for each node"));
  }
  if (mesh.cells.size() % n_vertices != 0) {
    throw InputError(text("the mesh's cells list ", mesh.cells.size(), " nodes, but each ",
                          name(mesh.shape), " needs ", n_vertices));
  }
  const std::size_t n_nodes = mesh.coordinates.size() / dim;
  const std::size_t n_cells = mesh.cells.size() / n_vertices;
  if (!mesh.cell_tags.empty() && mesh.cell_tags.size() != n_cells) {
    throw InputError(text("the mesh has ", mesh.cell_tags.size(), " cell tags for ", n_cells,
                          " cells; give one for each cell, or none"));
  }
  for (std::size_t i = 0; i < mesh.coordinates.size(); ++i) {
    if (std::isfinite(mesh.coordinates[i])) continue;
    throw InputError(text("node ", i / dim, in_source(mesh.source), " has ", "xyz"[i % dim], " = ",
                          mesh.coordinates[i], "; coordinates must be finite"));
  }
  for (std::size_t i = 0; i < mesh.cells.size(); ++i) {
    const Index node = mesh.cells[i];
    const auto cell = [&] {
      return describe_cell(static_cast<Index>(i / n_vertices), mesh.cell_tags, mesh.source);
    };
    if (node < 0 || static_cast<std::size_t>(node) >= n_nodes) {
      throw InputError(text(cell(), " refers to node ", node, ", but the mesh has ", n_nodes,
                            " nodes, numbered from 0"));
    }
    // A collapsed cell can have a positive Jacobian, but two of its lanes would add to one entry.
    const Index* here = &mesh.cells[i];
    if (std::find(here - i % n_vertices, here, node) != here) {
      throw InputError(text(cell(),
                            " lists a node twice, so it is degenerate; remesh without "
                            "collapsed cells"));
    }
  }
}

void normalize_set(const std::string& kind, const std::string& name, std::vector<Index>& members,
                   Index count) {
  for (const Index member : members) {
    if (member >= 0 && member < count) continue;
    throw InputError(text("the ", kind, " set '", name, "' holds ", kind, " ", member,
                          ", but the grid has ", count, " ", kind, "s, numbered from 0"));
  }
  sort_unique(members);
}

void normalize_set(const std::string& name, std::vector<FacetIndex>& facets, Shape shape,
                   Index n_cells) {
  const int n_facets = reference_shape(shape).n_facets;
  for (const auto& [cell, facet] : facets) {
    if (cell >= 0 && cell < n_cells && facet >= 0 && facet < n_facets) continue;
    throw InputError(text("the facet set '", name, "' holds facet ", facet, " of cell ", cell,
                          ", but the grid has ", n_cells, " cells of ", n_facets,
                          " facets, all numbered from 0"));
  }
  sort_unique(facets);
}

std::string describe_cell(Index cell, const std::vector<GlobalIndex>& tags,
                          const std::string& source) {
  if (cell < 0 || static_cast<std::size_t>(cell) >= tags.size()) {
    return text("cell ", cell, in_source(source));
  }
  return text("cell ", cell, " (element ", tags[cell], in_source(source), ")");
}

}  // namespace cementite::detail
