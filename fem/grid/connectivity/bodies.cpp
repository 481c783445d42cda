// Joins each cell to the lowest cell at each of its nodes. The parts then pass the names of their
// bodies on through the ghost cells, until no name falls any more.

#include "cementite/fem/grid/connectivity/bodies.hpp"

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"
#include "cementite/fem/grid/connectivity/union_find.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

/// [cell]: the lowest cell that is connected to it within this part.
DeviceArray<Index> local_roots(const GridBase& grid, const DeviceArray<Index>& cell_at) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::find_bodies::join";
  const GridView mesh = grid.view();
  const auto parents = allocate<Index>(space, label, grid.n_cells());
  const DeviceUnionFind forest{parents.data()};
  // Hooking each cell to its lowest neighbour needs no atomics, and leaves few trees to join.
  for_each(
      space, label, grid.n_cells(), KOKKOS_LAMBDA(Index cell) {
        Index lowest = cell;
        for (int n = 0; n < mesh.nodes_per_cell && mesh.nodes(cell)[n] != no_node; ++n)
          lowest = min(lowest, cell_at(mesh.nodes(cell)[n]));
        parents(cell) = lowest;
      });
  auto roots = allocate<Index>(space, label, grid.n_cells());
  for_each(
      space, label, grid.n_cells(),
      KOKKOS_LAMBDA(Index cell) { parents(cell) = roots(cell) = forest.root(cell); });
  for_each(
      space, label, grid.n_cells(), KOKKOS_LAMBDA(Index cell) {
        for (int n = 0; n < mesh.nodes_per_cell && mesh.nodes(cell)[n] != no_node; ++n) {
          const Index other = roots(cell_at(mesh.nodes(cell)[n]));
          if (other != roots(cell)) forest.join(other, roots(cell));
        }
      });
  for_each(
      space, label, grid.n_cells(),
      KOKKOS_LAMBDA(Index cell) { roots(cell) = forest.root(roots(cell)); });
  space.fence();  // the forest's array is freed on return
  return roots;
}

/// Gives all cells with the same root the lowest of their names. Returns whether a root's name
/// fell.
bool lower_names(const ExecutionSpace& space, const DeviceArray<Index>& roots,
                 const DeviceArray<GlobalIndex>& of_roots, const DeviceArray<GlobalIndex>& names) {
  const char* label = "Cementite::find_bodies::lower_names";
  const auto size = static_cast<GlobalIndex>(roots.size());
  const auto fell = allocate_filled<Index>(space, label, 1);
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index cell) {
        if (names(cell) >= of_roots(roots(cell))) return;
        Kokkos::atomic_fetch_min(&of_roots(roots(cell)), names(cell));
        fell(0) = 1;
      });
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index cell) { names(cell) = of_roots(roots(cell)); });
  return read(space, fell, 0) != 0;
}

}  // namespace

Bodies find_bodies(const GridBase& grid) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::find_bodies";
  const auto cell_at = lowest_cells(space, grid.state().mesh);
  const auto roots = local_roots(grid, cell_at);
  const auto ids = grid.state().global_cells();
  const auto names = allocate<GlobalIndex>(space, label, grid.n_cells());
  for_each(
      space, label, grid.n_cells(), KOKKOS_LAMBDA(Index cell) {
        names(cell) = ids.size() > 0 ? ids(cell) : GlobalIndex{roots(cell)};
      });
  if (grid.local_partition() != nullptr) {
    const auto of_roots = clone(space, names);
    lower_names(space, roots, of_roots, names);
    for (bool fell = true; fell;) {
      grid.cell_map().update_ghosts(names);
      fell = on_any_rank(grid.context().communicator(), lower_names(space, roots, of_roots, names));
    }
  }
  const auto marks = allocate_filled<Index>(space, label, GlobalIndex{grid.n_owned_cells()} + 1);
  for_each(
      space, label, grid.n_owned_cells(), KOKKOS_LAMBDA(Index cell) {
        if (names(cell) == (ids.size() > 0 ? ids(cell) : GlobalIndex{cell})) marks(cell) = 1;
      });
  return {cell_at, names, list_marked(space, marks)};
}

}  // namespace cementite::detail
