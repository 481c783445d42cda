#include "cementite/fem/grid/ties.hpp"

#include <algorithm>
#include <map>

#include "cementite/fem/grid/overlap/facet_overlap.hpp"
#include "cementite/fem/grid/overlap/facet_tree.hpp"
#include "cementite/fem/grid/overlap/mesh_facets.hpp"
#include "cementite/fem/grid/overlap/tie_names.hpp"
#include "cementite/fem/grid/topology.hpp"

namespace cementite {
namespace {

// Adds the fraction of each of this part's `own` facets that the `others` of all parts cover.
void add_cover(const GridBase& grid, const MeshData& mesh, const std::vector<FacetIndex>& own,
               std::vector<FacetIndex> others, double tolerance,
               std::map<FacetIndex, double>& cover) {
  std::erase_if(others, [&](FacetIndex at) { return at.cell >= grid.n_owned_cells(); });
  const auto opposite =
      grid.context().communicator().concatenate(detail::surface_facets(mesh, others));
  const detail::FacetTree tree(opposite);
  const auto facets = detail::surface_facets(mesh, own, tolerance);
  for (std::size_t k = 0; k < own.size(); ++k) {
    for (const auto& overlap : find_overlaps(facets[k], opposite, tree.near(facets[k]), 1)) {
      cover[own[k]] += overlap.area / facets[k].area();
    }
  }
}

}  // namespace

bool has_ties(const GridBase& grid) { return !detail::find_tie_names(grid.facet_sets()).empty(); }

std::vector<FacetIndex> tied_facets(const GridBase& grid) {
  if (!has_ties(grid) || grid.dimension() == 1 || grid.cell_dimension() < grid.dimension())
    return {};
  const MeshData mesh = grid.to_host();
  std::map<FacetIndex, double> cover;
  for (const detail::TieNames& tie : detail::find_tie_names(grid.facet_sets())) {
    const auto secondary = find_named_facets(grid, tie.secondary);
    if (!secondary) continue;  // single nodes cover nothing
    add_cover(grid, mesh, *secondary, grid.facet_set(tie.primary), tie.tolerance, cover);
    add_cover(grid, mesh, grid.facet_set(tie.primary), *secondary, tie.tolerance, cover);
  }
  std::vector<FacetIndex> facets;
  for (const auto& [at, fraction] : cover) {
    if (fraction > 0.499) facets.push_back(at);
  }
  return facets;
}

}  // namespace cementite
