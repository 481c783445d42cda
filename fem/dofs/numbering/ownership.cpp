#include "cementite/fem/dofs/numbering/ownership.hpp"

#include <algorithm>
#include <numeric>

#include "cementite/core/device/arrays.hpp"

namespace cementite::detail {
namespace {

constexpr const char* label = "Cementite::Numbering::ownership";

// Gives the nodes of the cells from `begin` up to `end` that mark.
void mark_nodes(const ExecutionSpace& space, const Numbering& numbering, GlobalIndex begin,
                GlobalIndex end, const DeviceArray<Index>& marks, Index mark) {
  const Index* nodes = numbering.cell_nodes.data() + begin * numbering.nodes_per_cell;
  for_each(
      space, label, (end - begin) * numbering.nodes_per_cell, KOKKOS_LAMBDA(GlobalIndex k) {
        if (nodes[k] != no_node) Kokkos::atomic_exchange(&marks(nodes[k]), mark);
      });
}

// The nodes of ghost cells learn what the cells' owners know of their numbers.
void ask_cell_owners(const GridBase& grid, const Numbering& numbering,
                     const DeviceArray<GlobalIndex>& numbers) {
  const ExecutionSpace& space = grid.context().space();
  const int width = numbering.nodes_per_cell;
  const Index* nodes = numbering.cell_nodes.data();
  const GlobalIndex n_owned = GlobalIndex{grid.n_owned_cells()} * width;
  const GlobalIndex size = GlobalIndex{grid.n_cells()} * width;
  const auto by_place = allocate<GlobalIndex>(space, label, size);
  for_each(
      space, label, n_owned,
      KOKKOS_LAMBDA(GlobalIndex k) { by_place(k) = nodes[k] == no_node ? -1 : numbers(nodes[k]); });
  grid.cell_map().update_ghosts(by_place, width);
  for_each(
      space, label, size - n_owned, KOKKOS_LAMBDA(GlobalIndex k) {
        const GlobalIndex number = by_place(n_owned + k);
        if (number >= 0) Kokkos::atomic_exchange(&numbers(nodes[n_owned + k]), number);
      });
}

}  // namespace

DeviceArray<Index> owned_first(const GridBase& grid, Numbering& numbering) {
  const ExecutionSpace& space = grid.context().space();
  const Cut& cut = *grid.cut();
  const GlobalIndex n_lower =
      std::lower_bound(cut.owners.begin(), cut.owners.end(), grid.context().communicator().rank()) -
      cut.owners.begin();
  const auto before = allocate_filled<Index>(space, label, numbering.n_nodes + 1);
  mark_nodes(space, numbering, 0, cut.n_owned, before, 1);
  mark_nodes(space, numbering, cut.n_owned, cut.n_owned + n_lower, before, 0);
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
  // After the first round each part knows all nodes of its own cells.
  for (int round = 0; round < 2; ++round) ask_cell_owners(grid, numbering, numbers);

  auto& ghosts = numbering.ghost_nodes;
  ghosts = to_host(space, stretch(numbers, n_owned, numbering.n_nodes));
  std::vector<Index> tail(ghosts.size());
  std::iota(tail.begin(), tail.end(), n_owned);
  std::sort(tail.begin(), tail.end(),
            [&](Index a, Index b) { return ghosts[a - n_owned] < ghosts[b - n_owned]; });
  std::sort(ghosts.begin(), ghosts.end());
  auto order = iota(space, label, numbering.n_nodes);
  Kokkos::deep_copy(space, stretch(order, n_owned, numbering.n_nodes),
                    to_device(space, label, tail));
  return order;
}

}  // namespace cementite::detail
