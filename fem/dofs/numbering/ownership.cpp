// Derives the owners and global numbers of the nodes from those of the cells.

#include "cementite/fem/dofs/numbering/ownership.hpp"

#include <algorithm>
#include <numeric>

#include "cementite/core/device/arrays.hpp"

namespace cementite::detail {
namespace {

constexpr const char* label = "Cementite::Numbering::ownership";

// Sets marks(node) = mark for the nodes of the cells in [begin, end).
void mark_nodes(const ExecutionSpace& space, const Numbering& numbering, GlobalIndex begin,
                GlobalIndex end, const DeviceArray<Index>& marks, Index mark) {
  const Index* nodes = numbering.cell_nodes.data() + begin * numbering.nodes_per_cell;
  for_each(
      space, label, (end - begin) * numbering.nodes_per_cell, KOKKOS_LAMBDA(GlobalIndex k) {
        if (nodes[k] != no_node) Kokkos::atomic_exchange(&marks(nodes[k]), mark);
      });
}

// One halo exchange over the cells: the nodes of each ghost cell receive the global numbers that
// the cell's owner knows. `numbers` is [node], with -1 for a number that is not yet known.
void ask_cell_owners(const GridBase& grid, const Numbering& numbering,
                     const DeviceArray<GlobalIndex>& numbers) {
  const ExecutionSpace& space = grid.context().space();
  const int width = numbering.nodes_per_cell;
  const Index* nodes = numbering.cell_nodes.data();
  const GlobalIndex n_owned = GlobalIndex{grid.n_owned_cells()} * width;
  const GlobalIndex size = GlobalIndex{grid.n_cells()} * width;
  const auto by_entry = allocate<GlobalIndex>(space, label, size);
  for_each(
      space, label, n_owned,
      KOKKOS_LAMBDA(GlobalIndex k) { by_entry(k) = nodes[k] == no_node ? -1 : numbers(nodes[k]); });
  grid.cell_map().update_ghosts(by_entry, width);
  for_each(
      space, label, size - n_owned, KOKKOS_LAMBDA(GlobalIndex k) {
        const GlobalIndex number = by_entry(n_owned + k);
        if (number >= 0) Kokkos::atomic_exchange(&numbers(nodes[n_owned + k]), number);
      });
}

}  // namespace

DeviceArray<Index> owned_first(const GridBase& grid, Numbering& numbering) {
  const ExecutionSpace& space = grid.context().space();
  const LocalPartition& partition = *grid.local_partition();
  const GlobalIndex n_lower = std::lower_bound(partition.owners.begin(), partition.owners.end(),
                                               grid.context().communicator().rank()) -
                              partition.owners.begin();
  // Mark the nodes of the owned cells, and unmark those in ghost cells of lower parts. After the
  // scan, before(node) counts the owned nodes below `node`.
  const auto before = allocate_filled<Index>(space, label, numbering.n_nodes + 1);
  mark_nodes(space, numbering, 0, partition.n_owned, before, 1);
  mark_nodes(space, numbering, partition.n_owned, partition.n_owned + n_lower, before, 0);
  const auto n_owned = static_cast<Index>(exclusive_scan(space, before));
  auto order = allocate<Index>(space, label, numbering.n_nodes);
  for_each(
      space, label, numbering.n_nodes, KOKKOS_LAMBDA(Index node) {
        const bool owned = before(node + 1) > before(node);
        order(owned ? before(node) : n_owned + node - before(node)) = node;
      });
  numbering.n_owned_nodes = n_owned;
  return order;
}

DeviceArray<Index> order_ghosts(const GridBase& grid, Numbering& numbering) {
  const ExecutionSpace& space = grid.context().space();
  const Index n_owned = numbering.n_owned_nodes;
  const GlobalIndex first =
      grid.context().communicator().sum_below(read(space, numbering.first_dofs, n_owned));
  const auto numbers = allocate<GlobalIndex>(space, label, numbering.n_nodes);
  const Index* first_dofs = numbering.first_dofs.data();
  for_each(
      space, label, numbering.n_nodes, KOKKOS_LAMBDA(Index node) {
        numbers(node) = node < n_owned ? first + first_dofs[node] : -1;
      });
  // After the first round each part knows all nodes of its owned cells, so the second round
  // completes the ghost cells.
  for (int round = 0; round < 2; ++round) ask_cell_owners(grid, numbering, numbers);

  auto& ghosts = numbering.ghost_nodes;
  ghosts = to_host(space, subarray(numbers, n_owned, numbering.n_nodes));
  std::vector<Index> tail(ghosts.size());
  std::iota(tail.begin(), tail.end(), n_owned);
  std::sort(tail.begin(), tail.end(),
            [&](Index a, Index b) { return ghosts[a - n_owned] < ghosts[b - n_owned]; });
  std::sort(ghosts.begin(), ghosts.end());
  auto order = iota(space, label, numbering.n_nodes);
  copy_array(space, subarray(order, n_owned, numbering.n_nodes), to_device(space, label, tail));
  return order;
}

}  // namespace cementite::detail
