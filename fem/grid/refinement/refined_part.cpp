// Finds the ghost layers of local_partition.hpp by marking nodes. The children are in the order of
// a LocalPartition already, since their parents are.

#include "cementite/fem/grid/refinement/refined_part.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "cementite/fem/grid/connectivity/incidence.hpp"

namespace cementite::detail {
namespace {

/// [node]: whether a cell of some class has it.
struct TouchedNodes {
  GridView grid;
  DeviceArray<std::uint8_t> flags;

  TouchedNodes(const ExecutionSpace& space, const DeviceMesh& mesh)
      : grid(mesh.view()),
        flags(allocate_filled<std::uint8_t>(space, "Cementite::TouchedNodes", mesh.n_nodes())) {}

  KOKKOS_FUNCTION void add(Index cell) const {
    for (int n = 0; n < grid.nodes_per_cell && grid.nodes(cell)[n] != no_node; ++n)
      flags(grid.nodes(cell)[n]) = 1;
  }

  [[nodiscard]] KOKKOS_FUNCTION bool touch(Index cell) const {
    for (int n = 0; n < grid.nodes_per_cell && grid.nodes(cell)[n] != no_node; ++n) {
      if (flags(grid.nodes(cell)[n]) != 0) return true;
    }
    return false;
  }
};

/// Sets each cell's zone, and marks the cells that the part holds. The cells of lower parts are
/// those from `n_owned` to `first_higher`.
void find_ghost_layers(const ExecutionSpace& space, const DeviceMesh& mesh, Index n_owned,
                       Index first_higher, const DeviceArray<Zone>& zones,
                       const DeviceArray<Index>& held) {
  const char* label = "Cementite::find_ghost_layers";
  const TouchedNodes owned(space, mesh);
  const TouchedNodes lower(space, mesh);
  const TouchedNodes computed_ghosts(space, mesh);
  for_each(
      space, label, first_higher,
      KOKKOS_LAMBDA(Index cell) { (cell < n_owned ? owned : lower).add(cell); });
  for_each(
      space, label, mesh.n_cells(), KOKKOS_LAMBDA(Index cell) {
        if (cell < n_owned) {
          zones(cell) = lower.touch(cell) ? Zone::partition_boundary : Zone::interior;
        } else if (cell >= first_higher && owned.touch(cell)) {
          zones(cell) = Zone::partition_boundary;
          computed_ghosts.add(cell);
        } else {
          zones(cell) = Zone::outer;
        }
      });
  for_each(
      space, label, mesh.n_cells(), KOKKOS_LAMBDA(Index cell) {
        held(cell) = cell < n_owned || owned.touch(cell) || computed_ghosts.touch(cell) ? 1 : 0;
      });
}

/// The global numbers of the listed children.
DeviceArray<GlobalIndex> number_children(const GridBase& grid,
                                         const std::vector<GlobalIndex>& pyramids_before,
                                         const Lineage& lineage,
                                         const DeviceArray<Index>& children) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::number_children";
  const auto parent_ids = grid.state().global_cells();
  const auto before = to_device(space, label, pyramids_before);
  const int n_children = 1 << grid.cell_dimension();
  auto ids = allocate<GlobalIndex>(space, label, static_cast<GlobalIndex>(children.size()));
  for_each(
      space, label, static_cast<GlobalIndex>(children.size()), KOKKOS_LAMBDA(Index k) {
        const Index parent = lineage.parents(children(k));
        ids(k) = parent_ids(parent) * n_children + (before.size() > 0 ? 2 * before(parent) : 0) +
                 (children(k) - lineage.first_children(parent));
      });
  return ids;
}

}  // namespace

std::vector<GlobalIndex> count_pyramids_before(const GridBase& grid) {
  const auto is_pyramid = [](CellKind kind) { return kind.shape == Shape::pyramid; };
  if (std::ranges::none_of(grid.kinds(), is_pyramid)) return {};
  std::vector<Index> counts(grid.n_owned_cells());
  for (Index cell = 0; cell < grid.n_owned_cells(); ++cell)
    counts[cell] = is_pyramid(grid.kind(cell)) ? 1 : 0;
  return sum_over_earlier_cells(grid.context().communicator(), *grid.local_partition(), counts);
}

std::pair<LocalPartition, DeviceArray<Index>> trim_refined_part(
    const GridBase& grid, const std::vector<GlobalIndex>& pyramids_before, const Lineage& lineage,
    LabelledMesh& fine) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::trim_refined_part";
  const LocalPartition& coarse = *grid.local_partition();
  const GlobalIndex n_lower =
      std::ranges::lower_bound(coarse.owners, grid.context().communicator().rank()) -
      coarse.owners.begin();
  LocalPartition partition;
  partition.n_owned = read(space, lineage.first_children, coarse.n_owned);
  const auto zones = allocate<Zone>(space, label, fine.mesh.n_cells());
  const auto held = allocate_filled<Index>(space, label, GlobalIndex{fine.mesh.n_cells()} + 1);
  find_ghost_layers(space, fine.mesh, partition.n_owned,
                    read(space, lineage.first_children, coarse.n_owned + n_lower), zones, held);

  const auto kept = keep_cells(space, fine, held);
  const auto used = allocate_filled<Index>(space, label, GlobalIndex{fine.mesh.n_nodes()} + 1);
  mark_used_nodes(space, fine.mesh, used, 1);
  keep_nodes(space, fine, used);

  partition.ids = to_host(space, number_children(grid, pyramids_before, lineage, kept));
  partition.zones = to_host(space, take_rows(space, zones, 1, kept));
  const auto ghosts = subarray(kept, partition.n_owned, static_cast<GlobalIndex>(kept.size()));
  for (const Index parent : to_host(space, take_rows(space, lineage.parents, 1, ghosts)))
    partition.owners.push_back(coarse.owners[parent - coarse.n_owned]);
  return {std::move(partition), kept};
}

}  // namespace cementite::detail
