// Classifies a node set as a part of the boundary, an interior surface or a volume.

#include "cementite/fem/grid/connectivity/node_cover.hpp"

#include <algorithm>
#include <map>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/connectivity/facet_nodes.hpp"
#include "cementite/fem/grid/detail/triple.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {

NodeCover::NodeCover(const GridBase& grid)
    : grid_(grid),
      topology_(grid),
      neighbors_(topology_.to_host()),
      mesh_(grid.to_host()),
      table_(cell_table(mesh_)),
      cells_at_(table_),
      on_boundary_(grid.n_nodes()) {
  for (const CellKind kind : grid.kinds()) local_nodes_[kind] = local_facet_nodes(kind);
  std::vector<FacetIndex> boundary = topology_.boundary_facets();
  for (const Index node : facet_nodes(mesh_, boundary)) on_boundary_[node] = true;
  std::erase_if(boundary, [&](FacetIndex at) { return at.cell >= grid.n_owned_cells(); });
  owned_boundary_nodes_ = facet_nodes(mesh_, boundary);
}

// Each part collects its findings, and their sums decide. Findings about cells come from owned
// cells only, because the outermost ghost cells see a boundary where there is none.
NodeCover::Covered NodeCover::of(const std::vector<Index>& nodes) {
  const auto holds = [&](Index node) { return std::ranges::binary_search(nodes, node); };
  enum Finding {
    inner_node,
    cross_section,
    whole_cell,
    wall,
    omits_node,
    omits_boundary_node,
    n_findings
  };
  std::array<double, n_findings> found{};
  std::vector<Index> cells;
  for (const Index node : nodes) {
    cells.insert(cells.end(), cells_at_[node].begin(), cells_at_[node].end());
    if (!on_boundary_[node] && !cells_at_[node].empty()) found[inner_node] = 1;
  }
  found[omits_node] = cells.size() < table_.nodes.size() ? 1 : 0;
  std::ranges::sort(cells);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());

  std::vector<Index> filled;
  std::vector<FacetIndex> outer;
  std::vector<FacetIndex> inner;
  for (const Index cell : cells) {
    if (cell < grid_.n_owned_cells() && std::ranges::all_of(table_[cell], holds))
      filled.push_back(cell);
    const auto& facets = local_nodes_[mesh_.kind(cell)];
    for (int f = 0; f < std::ssize(facets); ++f) {
      if (!std::ranges::all_of(facets[f], [&](int n) { return holds(table_[cell][n]); })) continue;
      const Index other = neighbors_[GlobalIndex{cell} * topology_.facets_per_cell() + f].cell;
      if (other == no_cell) {
        outer.push_back({cell, f});
      } else if (grid_.global_cell(cell) < grid_.global_cell(other)) {
        inner.push_back({cell, f});
      }
    }
  }
  // A cross-section of a body that is one cell thick also has only boundary nodes. Unlike an
  // interior facet that merely joins two covered pieces of the boundary, it has a node on no
  // covered boundary facet.
  std::vector<Index> on_outer;
  for (const auto [cell, f] : outer) {
    for (const int n : local_nodes_[mesh_.kind(cell)][f]) on_outer.push_back(table_[cell][n]);
  }
  std::ranges::sort(on_outer);
  for (const auto [cell, f] : inner) {
    for (const int n : local_nodes_[mesh_.kind(cell)][f]) {
      if (cell < grid_.n_owned_cells() && !std::ranges::binary_search(on_outer, table_[cell][n]))
        found[cross_section] = 1;
    }
  }
  found[whole_cell] = static_cast<double>(filled.size());
  if (!filled.empty() && found[inner_node] == 0) found[wall] = spans_a_wall(filled, outer) ? 1 : 0;
  found[omits_boundary_node] = std::ranges::all_of(owned_boundary_nodes_, holds) ? 0 : 1;
  grid_.context().communicator().sum(found);
  if (found[omits_node] == 0) return {.facets = outer};
  if (found[inner_node] == 0 && found[cross_section] == 0) {
    return {.on_boundary = true,
            .ambiguous = found[wall] > 0 && found[omits_boundary_node] > 0,
            .facets = outer};
  }
  outer.insert(outer.end(), inner.begin(), inner.end());
  std::sort(outer.begin(), outer.end());
  return {.volume = found[whole_cell] > 0, .facets = outer};
}

bool NodeCover::spans_a_wall(const std::vector<Index>& filled,
                             const std::vector<FacetIndex>& outer) const {
  const GlobalIndex dim = mesh_.dimension();
  if (dim > mesh_.cell_dimension() || dim == 1) return false;
  std::multimap<Index, Triple> normals_at;
  for (const auto [cell, f] : outer) {
    const ShapeEntity facet = reference_shape(mesh_.kind(cell).shape).facets[f];
    Triple x[4] = {};
    for (int v = 0; v < facet.size; ++v)
      std::copy_n(&mesh_.coordinates[table_[cell][facet.vertices[v]] * dim], dim, x[v].begin());
    const Triple normal =
        unit(dim == 2 ? cross_product(difference(x[1], x[0]), {0, 0, 1})
                      : cross_product(difference(x[1], x[0]), difference(x[2], x[0])));
    for (int v = 0; v < facet.size; ++v)
      normals_at.emplace(table_[cell][facet.vertices[v]], normal);
  }
  return std::ranges::any_of(filled, [&](Index cell) {
    std::vector<Triple> normals;
    for (const Index node : table_[cell]) {
      for (auto [at, end] = normals_at.equal_range(node); at != end; ++at)
        normals.push_back(at->second);
    }
    return std::ranges::any_of(normals, [&](const Triple& a) {
      return std::ranges::any_of(normals,
                                 [&](const Triple& b) { return dot_product(a, b) < -0.9; });
    });
  });
}

NodeCover::Covered NodeCover::of_constrained_set(const std::string& set) {
  Covered covered = of(grid_.node_set(set));
  if (!covered.ambiguous) return covered;
  throw InputError(
      "the node set '" + set +
      "' fills cells of a wall that is one cell thick, so it may stand for the wall's "
      "faces or for the cells; name a set for each face, or mesh the wall with more cells");
}

}  // namespace cementite::detail
