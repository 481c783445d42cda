// Builds the incidence by a stable sort of the table's entries by node.

#include "cementite/fem/grid/connectivity/incidence.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/sort.hpp"
#include "cementite/fem/grid/detail/device_mesh.hpp"

namespace cementite::detail {

#ifndef __CUDACC__
namespace {

// A counting sort, which on a CPU moves a quarter of the memory that a radix sort does. Threads
// fill a node's list in any order, so each list is sorted afterwards. Returns nothing if the table
// has padding, for whose one list the threads would contend.
std::optional<Incidence> count_incidence(const ExecutionSpace& space, const Index* nodes,
                                         Index size, Index n_nodes) {
  const char* label = "Cementite::make_incidence";
  const auto increment = [alone = space.concurrency() == 1](Index& count) {
    return alone ? count++ : std::atomic_ref(count).fetch_add(1, std::memory_order_relaxed);
  };
  const auto offsets = allocate_filled<Index>(space, label, GlobalIndex{n_nodes} + 1);
  for_each(space, label, size, [=](GlobalIndex entry) {
    if (nodes[entry] >= 0) increment(offsets(nodes[entry]));
  });
  if (exclusive_scan(space, offsets) < size) return std::nullopt;
  const auto next = clone(space, offsets);
  const auto entries = allocate<Index>(space, label, size);
  for_each(space, label, size, [=](GlobalIndex entry) {
    entries(increment(next(nodes[entry]))) = static_cast<Index>(entry);
  });
  for_each(space, label, n_nodes, [=](GlobalIndex node) {
    const std::span list(entries.data() + offsets(node), entries.data() + offsets(node + 1));
    if (!std::ranges::is_sorted(list)) std::ranges::sort(list);
  });
  return Incidence{offsets, entries};
}

}  // namespace
#endif

Incidence make_incidence(const ExecutionSpace& space, const DeviceArray<Index>& cell_nodes,
                         Index n_nodes) {
  const Index size = checked_index(static_cast<GlobalIndex>(cell_nodes.size()), "cell-node pairs");
#ifndef __CUDACC__
  if (auto counted = count_incidence(space, cell_nodes.data(), size, n_nodes)) return *counted;
#endif
  PairSorter sorter(space, size);
  const auto keys = sorter.keys();
  const auto values = sorter.values();
  for_each(
      space, "Cementite::make_incidence", size, KOKKOS_LAMBDA(GlobalIndex entry) {
        keys(entry) = cell_nodes(entry) < 0 ? n_nodes : cell_nodes(entry);
        values(entry) = static_cast<Index>(entry);
      });
  sorter.sort(GlobalIndex{n_nodes} + 1);
  return {sorter.key_offsets(n_nodes), sorter.values()};
}

Incidence vertex_incidence(const ExecutionSpace& space, const DeviceMesh& mesh) {
  const GridView grid = mesh.view();
  const int width = mesh.vertices_per_cell();
  if (width == grid.nodes_per_cell) return make_incidence(space, mesh.cells, mesh.n_nodes());
  const char* label = "Cementite::vertex_incidence";
  const auto vertices = allocate<Index>(space, label, GlobalIndex{mesh.n_cells()} * width);
  for_each(
      space, label, mesh.n_cells(), KOKKOS_LAMBDA(Index cell) {
        for (int v = 0; v < width; ++v) vertices(cell * width + v) = grid.nodes(cell)[v];
      });
  return make_incidence(space, vertices, mesh.n_nodes());
}

DeviceArray<Index> lowest_cells(const ExecutionSpace& space, const DeviceMesh& mesh) {
  const GridView grid = mesh.view();
  const char* label = "Cementite::lowest_cells";
  auto lowest = allocate_filled<Index>(space, label, mesh.n_nodes(), unused_node);
  for_each(
      space, label, mesh.n_cells(), KOKKOS_LAMBDA(Index cell) {
        const Index* nodes = grid.nodes(cell);
        for (int n = 0; n < grid.nodes_per_cell && nodes[n] != no_node; ++n) {
          // The entries only fall, so a stale read at worst causes a needless atomic.
          if (cell < lowest(nodes[n])) Kokkos::atomic_fetch_min(&lowest(nodes[n]), cell);
        }
      });
  return lowest;
}

void mark_used_nodes(const ExecutionSpace& space, const DeviceMesh& mesh,
                     const DeviceArray<Index>& marks, Index mark) {
  const auto cells = mesh.cells;
  for_each(
      space, "Cementite::mark_used_nodes", static_cast<GlobalIndex>(cells.size()),
      KOKKOS_LAMBDA(GlobalIndex k) {
        if (cells(k) != no_node) marks(cells(k)) = mark;
      });
}

}  // namespace cementite::detail
