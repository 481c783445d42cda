// Checks the arrays and the sets of a mesh. jacobians.cpp checks its geometry.

#include "cementite/fem/grid/checks/mesh_checks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/connectivity/cell_table.hpp"

namespace cementite::detail {
namespace {

template <class Member>
void sort_unique(std::vector<Member>& members) {
  if (!std::is_sorted(members.begin(), members.end())) std::sort(members.begin(), members.end());
  members.erase(std::unique(members.begin(), members.end()), members.end());
}

std::string in_source(const std::string& source) { return source.empty() ? "" : " of " + source; }

void check_sizes(const MeshData& mesh) {
  if (mesh.kinds.empty()) {
    throw InputError("the mesh has no kind of cell; give one for all cells, or one for each");
  }
  const int cell_dim = mesh.cell_dimension();
  const int dim = mesh.dimension();
  if (dim < cell_dim || dim > 3) {
    throw InputError(text("the mesh is embedded in ", dim, " dimensions, but ", name(mesh.kinds[0]),
                          " cells take ", cell_dim, " to 3"));
  }
  if (mesh.coordinates.size() % dim != 0) {
    throw InputError(text("the mesh has ", mesh.coordinates.size(), " coordinates, but a ",
                          name(mesh.kinds[0]), " mesh needs ", dim, " for each node"));
  }
  std::size_t listed = 0;
  CellKind last = mesh.kinds[0];
  for (const CellKind kind : mesh.kinds) {
    listed += n_nodes(kind);
    if (std::exchange(last, kind) == kind || reference_shape(kind.shape).dim == cell_dim) continue;
    throw InputError(text("the mesh has ", name(mesh.kinds[0]), " and ", name(kind),
                          " cells, but a grid's cells must have one dimension"));
  }
  if (mesh.kinds.size() == 1 ? mesh.cells.size() % listed != 0 : mesh.cells.size() != listed) {
    throw InputError(text("the mesh's cells list ", mesh.cells.size(), " nodes, but ",
                          mesh.kinds.size() == 1 ? "each " + name(last) + " needs " : "they need ",
                          listed));
  }
  constexpr std::size_t limit = std::numeric_limits<Index>::max() - 1;
  if (mesh.cells.size() > limit || mesh.coordinates.size() / dim > limit) {
    throw InputError(text("the mesh has ", mesh.coordinates.size() / dim, " nodes and ",
                          mesh.cells.size(), " cell-node pairs, but one part holds at most ", limit,
                          " of each; use a coarser mesh"));
  }
  if (!mesh.cell_tags.empty() && std::ssize(mesh.cell_tags) != mesh.n_cells()) {
    throw InputError(text("the mesh has ", mesh.cell_tags.size(), " cell tags for ", mesh.n_cells(),
                          " cells; give one for each cell, or none"));
  }
  const auto n_sections = std::ssize(mesh.model.sections);
  if (std::ssize(mesh.cell_sections) != (n_sections > 0 ? mesh.n_cells() : 0) ||
      std::ranges::any_of(mesh.cell_sections, [&](Index k) { return k < 0 || k >= n_sections; })) {
    throw InputError(
        "the mesh's cell_sections do not name one of model.sections for each cell; mend them, or "
        "clear both");
  }
}

}  // namespace

void check_coordinates(std::span<const double> coordinates, int dim, const std::string& source) {
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    if (std::isfinite(coordinates[i])) continue;
    throw InputError(text("node ", i / dim, in_source(source), " has ", "xyz"[i % dim], " = ",
                          coordinates[i], "; coordinates must be finite"));
  }
}

void check_mesh(const MeshData& mesh) {
  check_sizes(mesh);
  check_coordinates(mesh.coordinates, mesh.dimension(), mesh.source);
  const CellTable table = cell_table(mesh);
  for (Index cell = 0, end = table.n_cells(); cell < end; ++cell) {
    const auto nodes = table[cell];
    for (auto node = nodes.begin(); node != nodes.end(); ++node) {
      if (*node < 0 || *node >= table.n_nodes) {
        throw InputError(text(describe_cell(cell, mesh.cell_tags, mesh.source, cell),
                              " refers to node ", *node, ", but the mesh has ", table.n_nodes,
                              " nodes, numbered from 0"));
      }
      // A collapsed cell can have a positive Jacobian, but two lanes would race on one matrix
      // entry.
      if (std::find(nodes.begin(), node, *node) != node) {
        throw InputError(text(describe_cell(cell, mesh.cell_tags, mesh.source, cell),
                              " lists a node twice, so it is degenerate; remesh without "
                              "collapsed cells"));
      }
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

void check_facets(const std::string& owner, std::span<const FacetIndex> facets,
                  const std::vector<CellKind>& kinds, Index n_cells) {
  CellKind last = kinds[0];
  int n_facets = reference_shape(last.shape).n_facets;
  for (const auto& [cell, facet] : facets) {
    const bool known = cell >= 0 && cell < n_cells;
    if (known && kinds.size() > 1 && std::exchange(last, kinds[cell]) != kinds[cell]) {
      n_facets = reference_shape(last.shape).n_facets;
    }
    if (known && facet >= 0 && facet < n_facets) continue;
    throw InputError(text(
        owner, " holds facet ", facet, " of cell ", cell, ", but the grid has ", n_cells, " cells",
        known ? text(" and that one ", n_facets, " facets") : "", ", all numbered from 0"));
  }
}

void normalize_set(const std::string& name, std::vector<FacetIndex>& facets,
                   const std::vector<CellKind>& kinds, Index n_cells) {
  check_facets("the facet set '" + name + "'", facets, kinds, n_cells);
  sort_unique(facets);
}

std::string describe_cell(Index cell, const std::vector<GlobalIndex>& tags,
                          const std::string& source, GlobalIndex number) {
  if (cell < 0 || static_cast<std::size_t>(cell) >= tags.size()) {
    return text("cell ", number, in_source(source));
  }
  return text("cell ", number, " (element ", tags[cell], in_source(source), ")");
}

}  // namespace cementite::detail
