// Selects the facets among the hanging entities, and sorts them by their coarse cells.

#include "cementite/fem/grid/connectivity/hanging_facets.hpp"

#include "cementite/core/device/arrays.hpp"

namespace cementite::detail {

DeviceArray<HangingEntity> hanging_facets(const GridBase& grid) {
  if (!grid.state().has_hanging_nodes) return {};
  const auto& space = grid.context().space();
  const char* label = "Cementite::hanging_facets";
  const DeviceArray<HangingEntity> pairs = hanging_entities(grid);
  const DeviceArray<Index> groups = grid.state().split_groups;
  const auto size = static_cast<GlobalIndex>(pairs.size());
  const auto marks = allocate_filled<Index>(space, label, size + 1);
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        const bool joined = groups.size() == 0 || groups(pairs(k).fine) == groups(pairs(k).coarse);
        marks(k) = joined && pairs(k).fine_facet >= 0 ? 1 : 0;
      });
  return take_rows(space, pairs, 1, list_marked(space, marks));
}

FinerNeighbors finer_neighbors(const GridBase& grid) {
  const auto facets = hanging_facets(grid);
  if (facets.size() == 0) return {};
  const auto& space = grid.context().space();
  const char* label = "Cementite::finer_neighbors";
  const auto size = static_cast<GlobalIndex>(facets.size());
  const auto cells = allocate<Index>(space, label, size);
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) { cells(k) = facets(k).coarse; });
  return {facets, make_incidence(space, cells, grid.n_cells())};
}

}  // namespace cementite::detail
