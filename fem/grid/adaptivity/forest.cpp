// Names the nodes of a grid that has not been adapted, and makes its cells the roots of a forest.

#include "cementite/fem/grid/adaptivity/forest.hpp"

#include <limits>

#include "cementite/core/error.hpp"

namespace cementite::detail {
namespace {

constexpr GlobalIndex no_key = std::numeric_limits<GlobalIndex>::max();

/// [node]: for a vertex, the least 8 * cell + local vertex in the whole mesh; otherwise `no_key`.
DeviceArray<GlobalIndex> vertex_keys(const GridBase& grid, const ForestView& view) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::Forest::vertex_keys";
  auto keys = allocate_filled<GlobalIndex>(space, label, grid.n_nodes(), no_key);
  for_each(
      space, label, grid.n_cells(), KOKKOS_LAMBDA(Index cell) {
        for (int v = 0; v < view.kind(cell).n_vertices; ++v) {
          GlobalIndex& least = keys(view.grid.nodes(cell)[v]);
          const GlobalIndex key = 8 * view.forest.cells(cell).root + v;
          if (key < least) Kokkos::atomic_fetch_min(&least, key);
        }
      });
  if (grid.local_partition() == nullptr) return keys;
  // Only a cell's owner is sure to hold all cells around its vertices.
  const auto by_cell = allocate_filled<GlobalIndex>(space, label, GlobalIndex{grid.n_cells()} * 8);
  const Index n_owned = grid.n_owned_cells();
  for_each(
      space, label, n_owned, KOKKOS_LAMBDA(Index cell) {
        for (int v = 0; v < view.kind(cell).n_vertices; ++v)
          by_cell(GlobalIndex{cell} * 8 + v) = keys(view.grid.nodes(cell)[v]);
      });
  grid.cell_map().update_ghosts(by_cell, 8);
  for_each(
      space, label, grid.n_cells() - n_owned, KOKKOS_LAMBDA(Index ghost) {
        const Index cell = n_owned + ghost;
        for (int v = 0; v < view.kind(cell).n_vertices; ++v)
          keys(view.grid.nodes(cell)[v]) = by_cell(GlobalIndex{cell} * 8 + v);
      });
  return keys;
}

/// Two nodes get one name if they lie between the same vertices, and their children would fuse.
void refuse_doubled_nodes(const GridBase& grid, const ForestView& view) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::Forest::doubled_nodes";
  const NameTable table(space, view.forest.names);
  const auto found = allocate_filled<Index>(space, label, 1, -1);
  for_each(
      space, label, grid.n_cells(), KOKKOS_LAMBDA(Index cell) {
        for (int n = view.kind(cell).n_vertices; n < view.kind(cell).n_nodes; ++n) {
          const Index node = view.grid.nodes(cell)[n];
          if (table.find(view.forest.names(node)) != node)
            Kokkos::atomic_fetch_max(&found(0), cell);
        }
      });
  const Index cell = read(space, found, 0);
  if (cell < 0) return;
  throw InputError(grid.describe_cell(cell) +
                   " shares the vertices of an edge or a face with another cell, but not the node "
                   "between them, so it cannot be adapted; merge the nodes, or mesh the gap with "
                   "two cells or more");
}

void plant_roots(const GridBase& grid, const ForestView& view) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::Forest::roots";
  const auto ids = grid.state().global_cells();
  for_each(
      space, label, grid.n_cells(), KOKKOS_LAMBDA(Index cell) {
        view.forest.cells(cell) = {.root = ids.size() > 0 ? ids(cell) : cell};
      });
  const auto keys = vertex_keys(grid, view);
  for_each(
      space, label, grid.n_nodes(), KOKKOS_LAMBDA(Index node) {
        view.forest.names(node) = Name::of(keys(node) != no_key ? keys(node) : -1 - node);
      });
  const DeviceMesh& mesh = grid.state().mesh;
  if (std::ranges::all_of(mesh.kinds, [](CellKind kind) { return kind == kind.shape; })) return;
  for_each(
      space, label, grid.n_cells(), KOKKOS_LAMBDA(Index cell) {
        const KindTable& kind = view.kind(cell);
        for (int n = kind.n_vertices; n < kind.n_nodes; ++n) {
          const Index node = view.grid.nodes(cell)[n];
          if (keys(node) == no_key) view.forest.names(node) = view.name_at(cell, kind.nodes[n]);
        }
      });
  agree_on_errors(grid.context().communicator(), [&] { refuse_doubled_nodes(grid, view); });
}

}  // namespace

ForestView forest_of(const GridBase& grid) {
  if (grid.state().forest) return {grid.view(), *grid.state().forest, SplitRules(grid)};
  const auto& space = grid.context().space();
  const char* label = "Cementite::Forest";
  ForestView view{grid.view(),
                  {allocate<CellHistory>(space, label, grid.n_cells()),
                   allocate<Name>(space, label, grid.n_nodes())},
                  SplitRules(grid)};
  plant_roots(grid, view);
  return view;
}

DeviceArray<int> highest_levels(const GridBase& grid, const ForestView& view) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::highest_levels";
  auto highest = allocate_filled<int>(space, label, grid.n_nodes());
  for_each(
      space, label, grid.n_cells(), KOKKOS_LAMBDA(Index cell) {
        const int level = view.level(cell);
        for (int v = 0; v < view.kind(cell).n_vertices; ++v) {
          int& entry = highest(view.grid.nodes(cell)[v]);
          if (entry < level) Kokkos::atomic_fetch_max(&entry, level);
        }
      });
  return highest;
}

}  // namespace cementite::detail
