// A cell that touches finer ones looks up the middles of its edges and faces by name. The cells
// around a middle that exists are its fine neighbours.

#include "cementite/fem/grid/adaptivity/hanging.hpp"

#include "cementite/core/device/divisor.hpp"
#include "cementite/core/device/sort.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/grid/adaptivity/forest.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

constexpr int most_middles = std::extent_v<decltype(KindTable::middles)>;

DeviceArray<Index> cells_beside_finer_ones(const GridBase& grid, const ForestView& view) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::hanging_entities::coarse_cells";
  const auto highest = highest_levels(grid, view);
  const auto marks = allocate_filled<Index>(space, label, GlobalIndex{grid.n_cells()} + 1);
  for_each(
      space, label, grid.n_cells(), KOKKOS_LAMBDA(Index cell) {
        for (int v = 0; v < view.kind(cell).n_vertices; ++v) {
          if (highest(view.grid.nodes(cell)[v]) > view.level(cell)) marks(cell) = 1;
        }
      });
  return list_marked(space, marks);
}

/// [listed cell][width]: the nodes at the middles of its edges and faces, or -1.
DeviceArray<Index> find_middles(const ExecutionSpace& space, const ForestView& view,
                                const DeviceArray<Index>& cells, int width) {
  const char* label = "Cementite::hanging_entities::middles";
  const NameTable nodes(space, view.forest.names);
  const Index size = checked_index(GlobalIndex{cells.extent_int(0)} * width, "edges and faces");
  auto middles = allocate<Index>(space, label, size);
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index entry) {
        const Index cell = cells(entry / width);
        const KindTable& kind = view.kind(cell);
        const int k = entry % width;
        middles(entry) = k < kind.n_middles ? nodes.find(view.name_at(cell, kind.middles[k])) : -1;
      });
  return middles;
}

struct FindFineNeighbors {
  ForestView view;
  DeviceArray<Index> cells, all_middles;
  int middles_per_cell;
  Incidence incidence;
  Divisor width;  ///< of the incidence's table

  /// Counts the fine cells that have this middle and no earlier one of the same coarse cell, and
  /// writes their entities unless `to` is null.
  KOKKOS_FUNCTION int operator()(Index entry, HangingEntity* to) const {
    const Index middle = all_middles(entry);
    if (middle < 0) return 0;
    const Index coarse = cells(entry / middles_per_cell);
    const int k = entry % middles_per_cell;
    const Index* middles = &all_middles(entry - k);
    int count = 0;
    for (Index i = incidence.offsets(middle); i < incidence.offsets(middle + 1); ++i) {
      const Index fine = incidence.entries(i) / width;
      if (view.level(fine) != view.level(coarse) + 1 || has_any(fine, middles, k)) continue;
      if (to != nullptr) to[count] = common_entity(fine, coarse, middles);
      ++count;
    }
    return count;
  }

  [[nodiscard]] KOKKOS_FUNCTION bool has_any(Index cell, const Index* list, int size) const {
    const Index* vertices = view.grid.nodes(cell);
    const int n_vertices = view.kind(cell).n_vertices;
    for (int k = 0; k < size; ++k) {
      for (int v = 0; list[k] >= 0 && v < n_vertices; ++v) {
        if (vertices[v] == list[k]) return true;
      }
    }
    return false;
  }

  [[nodiscard]] KOKKOS_FUNCTION HangingEntity common_entity(Index fine, Index coarse,
                                                            const Index* middles) const {
    const KindTable& outer = view.kind(coarse);
    const KindTable& inner = view.kind(fine);
    HangingEntity entity{fine, coarse};
    unsigned fine_vertices = 0, coarse_vertices = 0;
    for (int v = 0; v < inner.n_vertices; ++v) {
      const Index node = view.grid.nodes(fine)[v];
      unsigned mean = 0;
      for (int w = 0; w < outer.n_vertices; ++w) {
        if (view.grid.nodes(coarse)[w] == node) mean = 1U << w;
      }
      for (int k = 0; k < outer.n_middles; ++k) {
        if (middles[k] == node) mean = support_of(outer.middles[k]);
      }
      entity.means[v] = static_cast<std::uint8_t>(mean);
      fine_vertices |= (mean != 0 ? 1U : 0U) << v;
      coarse_vertices |= mean;
    }
    const int facet = inner.facet_with(fine_vertices);
    const int around = outer.facet_with(coarse_vertices);
    if (facet >= 0 && around >= 0 && inner.facets[facet] == fine_vertices) {
      entity.fine_facet = static_cast<std::int8_t>(facet);
      entity.coarse_facet = static_cast<std::int8_t>(around);
    }
    return entity;
  }
};

DeviceArray<HangingEntity> sorted_by_cells(const GridBase& grid,
                                           const DeviceArray<HangingEntity>& entities) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::hanging_entities::sort";
  const Index size = entities.extent_int(0);
  PairSorter sorter(space, size);
  const auto keys = sorter.keys();
  const auto values = sorter.values();
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        keys(k) = entities(k).fine;
        values(k) = k;
      });
  sorter.sort(GlobalIndex{grid.n_cells()} + 1);
  auto by_fine = take_rows(space, entities, 1, sorter.values());
  if (grid.local_partition() == nullptr) return by_fine;
  const auto ids = grid.state().global_cells();
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        const HangingEntity own = by_fine(k);
        Index place = k;
        while (place > 0 && by_fine(place - 1).fine == own.fine) --place;
        for (Index i = place; i < size && by_fine(i).fine == own.fine; ++i)
          place += ids(by_fine(i).coarse) < ids(own.coarse) ? 1 : 0;
        entities(place) = own;
      });
  return entities;
}

DeviceArray<HangingEntity> find_hanging_entities(const GridBase& grid) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::hanging_entities";
  const DeviceMesh& mesh = grid.state().mesh;
  const ForestView view = forest_of(grid);
  const auto cells = cells_beside_finer_ones(grid, view);
  if (cells.size() == 0) return {};
  const int width = grid.cell_dimension() == 3 ? most_middles : 4;
  const auto middles = find_middles(space, view, cells, width);
  const FindFineNeighbors find{view,
                               cells,
                               middles,
                               width,
                               vertex_incidence(space, mesh),
                               Divisor(mesh.vertices_per_cell())};
  const auto size = static_cast<GlobalIndex>(middles.size());
  const auto starts = allocate_filled<Index>(space, label, size + 1);
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) { starts(k) = find(k, nullptr); });
  const Index count = checked_index(exclusive_scan(space, starts), "hanging edges and faces");
  if (count == 0) return {};
  const auto entities = allocate<HangingEntity>(space, label, count);
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        if (starts(k + 1) > starts(k)) find(k, entities.data() + starts(k));
      });
  return sorted_by_cells(grid, entities);
}

}  // namespace

const DeviceArray<HangingEntity>& hanging_entities(const GridBase& grid) {
  GridState& state = grid.unsplit().state();
  if (!state.hanging_entities) {
    state.hanging_entities = state.has_hanging_nodes ? find_hanging_entities(grid.unsplit())
                                                     : DeviceArray<HangingEntity>();
  }
  return *state.hanging_entities;
}

bool has_uneven_levels(const GridBase& grid) {
  return on_any_rank(grid.context().communicator(),
                     cells_beside_finer_ones(grid, forest_of(grid)).size() > 0);
}

void refuse_hanging_nodes(const GridBase& grid, const std::string& action) {
  if (!grid.state().has_hanging_nodes) return;
  throw InputError("the grid has hanging nodes, so you cannot " + action +
                   "; do that before the grid is adapted");
}

}  // namespace cementite::detail
