// Duplicates the nodes between groups of cells; see split_nodes in grid.hpp. A node stays with the
// group of its lowest cell. Its copies are numbered last, in the order in which the cells list
// them.

#include <cstdint>
#include <utility>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

bool has_one_group(const ExecutionSpace& space, const DeviceArray<Index>& groups) {
  const char* label = "Cementite::split_nodes::compare";
  const auto differ = allocate_filled<Index>(space, label, 1);
  for_each(
      space, label, static_cast<GlobalIndex>(groups.size()), KOKKOS_LAMBDA(Index cell) {
        if (cell > 0 && groups(cell) != groups(cell - 1) && differ(0) == 0) differ(0) = 1;
      });
  return read(space, differ, 0) == 0;
}

/// The entries of the cell table whose nodes stay with another group, ascending.
DeviceArray<Index> entries_to_move(const ExecutionSpace& space, const DeviceMesh& mesh,
                                   const DeviceArray<Index>& groups) {
  if (has_one_group(space, groups)) return {};
  const char* label = "Cementite::split_nodes::entries";
  const GridView grid = mesh.view();
  const auto lowest = lowest_cells(space, mesh);
  const auto masks = allocate<std::uint32_t>(space, label, mesh.n_cells());
  const auto offsets = allocate<Index>(space, label, mesh.n_cells());
  for_each(
      space, label, mesh.n_cells(), KOKKOS_LAMBDA(Index cell) {
        std::uint32_t mask = 0;
        Index count = 0;
        for (int n = 0; n < grid.nodes_per_cell && grid.nodes(cell)[n] != no_node; ++n) {
          if (groups(lowest(grid.nodes(cell)[n])) == groups(cell)) continue;
          mask |= 1U << n;
          ++count;
        }
        masks(cell) = mask;
        offsets(cell) = count;
      });
  auto entries = allocate<Index>(space, label, exclusive_scan(space, offsets));
  for_each(
      space, label, mesh.n_cells(), KOKKOS_LAMBDA(Index cell) {
        Index next = offsets(cell);
        for (int n = 0; masks(cell) >> n != 0; ++n) {
          if ((masks(cell) >> n & 1U) != 0) entries(next++) = cell * grid.nodes_per_cell + n;
        }
      });
  return entries;
}

/// [listed entry]: the first in the list that has the same node and the same group.
DeviceArray<Index> first_users(const ExecutionSpace& space, const DeviceMesh& mesh,
                               const DeviceArray<Index>& groups,
                               const DeviceArray<Index>& entries) {
  const Incidence users =
      make_incidence(space, take_rows(space, mesh.cells, 1, entries), mesh.n_nodes());
  const GridView grid = mesh.view();
  const char* label = "Cementite::split_nodes::first_users";
  auto first = allocate<Index>(space, label, static_cast<GlobalIndex>(entries.size()));
  for_each(
      space, label, static_cast<GlobalIndex>(entries.size()), KOKKOS_LAMBDA(Index k) {
        const Index group = groups(entries(k) / grid.nodes_per_cell);
        Index at = users.offsets(grid.cells[entries(k)]);
        while (groups(entries(users.entries(at)) / grid.nodes_per_cell) != group) ++at;
        first(k) = users.entries(at);
      });
  return first;
}

DeviceMesh with_node_copies(const ExecutionSpace& space, const DeviceMesh& mesh,
                            const DeviceArray<Index>& groups, const DeviceArray<Index>& entries) {
  const auto size = static_cast<GlobalIndex>(entries.size());
  if (size == 0) return mesh;
  const char* label = "Cementite::split_nodes::copies";
  const auto first = first_users(space, mesh, groups, entries);
  const auto copies = allocate<Index>(space, label, size);
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) { copies(k) = first(k) == k ? 1 : 0; });
  const Index n_old = mesh.n_nodes();
  const GlobalIndex n_nodes = checked_index(n_old + exclusive_scan(space, copies), "nodes");

  const GridView grid = mesh.view();
  const GlobalIndex dim = mesh.dimension;
  const auto x = allocate<double>(space, mesh.coordinates.label(), n_nodes * dim);
  copy_array(space, subarray(x, 0, n_old * dim), mesh.coordinates);
  const auto cells = clone(space, mesh.cells);
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        const Index node = n_old + copies(first(k));
        cells(entries(k)) = node;
        if (first(k) != k) return;
        for (int d = 0; d < dim; ++d)
          x(node * dim + d) = grid.coordinates[grid.cells[entries(k)] * dim + d];
      });
  return {mesh.kinds, mesh.dimension, x, cells, mesh.kind_numbers};
}

}  // namespace

// The partition stays valid, because a copy touches only cells that the original node touched.
GridBase split_nodes(const GridBase& grid, const DeviceArray<Index>& groups) {
  const auto& space = grid.context().space();
  const Communicator& ranks = grid.context().communicator();
  const GridState& whole = grid.state();
  auto split = std::make_shared<GridState>(grid.context());
  agree_on_errors(ranks, [&] {
    split->mesh =
        with_node_copies(space, whole.mesh, groups, entries_to_move(space, whole.mesh, groups));
  });
  const bool has_copies = split->mesh.n_nodes() > grid.n_nodes();
  if (!on_any_rank(ranks, has_copies)) return grid;
  // On all parts alike, the split grid must not follow when the nodes of `grid` move.
  if (!has_copies) split->mesh.coordinates = clone(space, whole.mesh.coordinates);
  split->labels = whole.labels;
  split->partition = whole.partition;
  split->cell_map = whole.cell_map;
  split->unsplit = grid.unsplit();
  split->split_groups = groups;
  split->has_hanging_nodes = whole.has_hanging_nodes;
  return GridBase(std::move(split));
}

}  // namespace cementite::detail
