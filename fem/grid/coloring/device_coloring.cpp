// Jones-Plassmann colouring. A cell is coloured in the round after the last of its predecessors,
// which are the neighbours that come before it in the order. Each pass hands out 64 colours.

#include "cementite/fem/grid/coloring/device_coloring.hpp"

#include <cstdint>
#include <numeric>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/sort.hpp"
#include "cementite/fem/grid/coloring/host_coloring.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"

namespace cementite::detail {
namespace {

constexpr int colors_per_pass = 64;  // the bits of a node's mask
constexpr int rounds_per_batch = 32;
constexpr Index uncolored = -1;

/// The dependency graph: the cells around each node form a chain, in their order. A cell is ready
/// when its predecessors in all its chains are done, so the cells of one round share no node.
struct Chains {
  DeviceArray<Index> next;     ///< [cell][node]: the following cell, or -1
  DeviceArray<Index> waiting;  ///< [cell]: the number of its chains in which it is not yet first
};

/// The cells of one round in the queue. They append the cells of the next round.
struct QueueRange {
  Index begin;
  Index size;
};

/// Colours the cells of one round. Their number stays on the device, to spare a synchronisation, so
/// a fixed number of workers stride over them.
struct Round {
  DeviceArray<Index> nodes;
  Chains chains;
  DeviceArray<std::uint64_t> taken;  ///< [node]: a bit for each colour of this pass around it
  DeviceArray<Index> queue;
  DeviceArray<QueueRange> ranges;  ///< [round of the batch + 1]
  DeviceArray<Index> colors;
  int nodes_per_cell;
  Index n_workers;
  int round;

  KOKKOS_FUNCTION void operator()(GlobalIndex worker) const {
    const QueueRange range = ranges(round);
    const Index end = range.begin + range.size;
    if (worker == 0) ranges(round + 1).begin = end;
    for (GlobalIndex i = range.begin + worker; i < end; i += n_workers) {
      const Index cell = queue(i);
      const Index first = cell * nodes_per_cell;
      std::uint64_t around = 0;
      for (int a = 0; a < nodes_per_cell; ++a) around |= taken(nodes(first + a));
      int color = 0;
      while (color < colors_per_pass && (around >> color & 1U) != 0) ++color;
      colors(cell) = color < colors_per_pass ? color : uncolored;
      for (int a = 0; a < nodes_per_cell; ++a) {
        if (color < colors_per_pass) taken(nodes(first + a)) |= std::uint64_t{1} << color;
        const Index next = chains.next(first + a);
        if (next >= 0 && Kokkos::atomic_fetch_add(&chains.waiting(next), -1) == 1) {
          queue(end + Kokkos::atomic_fetch_add(&ranges(round + 1).size, 1)) = next;
        }
      }
    }
  }
};

Chains make_chains(const ExecutionSpace& space, const DeviceArray<Index>& nodes, int nodes_per_cell,
                   Index n_nodes) {
  const auto size = static_cast<GlobalIndex>(nodes.size());
  const auto by_node = make_incidence(space, nodes, n_nodes).entries;
  const auto next = allocate<Index>(space, "Cementite::Coloring::next", size);
  const auto waiting =
      allocate_filled<Index>(space, "Cementite::Coloring::waiting", size / nodes_per_cell);
  for_each(
      space, "Cementite::Coloring::chain", size, KOKKOS_LAMBDA(GlobalIndex i) {
        const Index entry = by_node(i);
        const Index following = i + 1 < size ? by_node(i + 1) : entry;
        const Index cell = following / nodes_per_cell;
        // A cell that has a node twice must not wait for itself.
        const bool linked = nodes(following) == nodes(entry) && cell != entry / nodes_per_cell;
        next(entry) = linked ? cell : -1;
        if (linked) Kokkos::atomic_add(&waiting(cell), 1);
      });
  return {next, waiting};
}

/// Colours the cells of `nodes` in their order. A cell that finds all 64 colours taken stays
/// `uncolored`.
DeviceArray<Index> color_pass(const ExecutionSpace& space, const DeviceArray<Index>& nodes,
                              int nodes_per_cell, Index n_nodes) {
  const auto n_cells = static_cast<Index>(nodes.size() / nodes_per_cell);
  const Chains chains = make_chains(space, nodes, nodes_per_cell, n_nodes);
  const auto queue = allocate<Index>(space, "Cementite::Coloring::queue", n_cells);
  const auto ranges = to_device(space, "Cementite::Coloring::ranges",
                                std::vector<QueueRange>(rounds_per_batch + 1));
  for_each(
      space, "Cementite::Coloring::first_round", n_cells, KOKKOS_LAMBDA(GlobalIndex cell) {
        if (chains.waiting(cell) != 0) return;
        queue(Kokkos::atomic_fetch_add(&ranges(0).size, 1)) = static_cast<Index>(cell);
      });
  Round round{nodes,
              chains,
              allocate_filled<std::uint64_t>(space, "Cementite::Coloring::taken", n_nodes),
              queue,
              ranges,
              allocate<Index>(space, "Cementite::Coloring::pass", n_cells),
              nodes_per_cell,
              min(ceil_div(n_cells, 16), 1 << 18),
              0};
  do {
    for (round.round = 0; round.round < rounds_per_batch; ++round.round) {
      for_each(space, "Cementite::Coloring::round", round.n_workers, round);
    }
    for_each(
        space, "Cementite::Coloring::next_batch", 1, KOKKOS_LAMBDA(GlobalIndex) {
          ranges(0) = ranges(rounds_per_batch);
          for (int r = 1; r <= rounds_per_batch; ++r) ranges(r).size = 0;
        });
  } while (read(space, ranges, 0).size > 0);
  return round.colors;
}

/// The colouring for CPUs. Taking the cells in their own order needs fewer colours and stays in
/// cache.
DeviceArray<Index> greedy_colors_in_sequence(const ExecutionSpace& space,
                                             const DeviceArray<Index>& cell_nodes,
                                             int nodes_per_cell, Index n_nodes) {
  const auto nodes = to_host(space, cell_nodes);
  std::vector<Index> order(nodes.size() / nodes_per_cell);
  std::iota(order.begin(), order.end(), 0);
  return to_device(space, "Cementite::Coloring::colors",
                   GreedyColoring({nodes, nodes_per_cell, n_nodes}).colors_of(order));
}

}  // namespace

DeviceArray<Index> hashed_order(const ExecutionSpace& space, Index size) {
  PairSorter sorter(space, size);
  const auto keys = sorter.keys();
  const auto cells = sorter.values();
  for_each(
      space, "Cementite::Coloring::hash", size, KOKKOS_LAMBDA(GlobalIndex cell) {
        constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
        std::uint64_t hash = static_cast<std::uint64_t>(cell + 1) * golden_ratio;
        hash = (hash ^ hash >> 32) * golden_ratio;
        keys(cell) = static_cast<std::uint32_t>(hash >> 40);
        cells(cell) = static_cast<Index>(cell);
      });
  sorter.sort(GlobalIndex{1} << 24);
  return sorter.values();
}

DeviceArray<Index> greedy_colors_in_parallel(const ExecutionSpace& space,
                                             const DeviceArray<Index>& cell_nodes,
                                             int nodes_per_cell, Index n_nodes,
                                             DeviceArray<Index> order) {
  const auto colors =
      allocate<Index>(space, "Cementite::Coloring::colors", static_cast<GlobalIndex>(order.size()));
  for (Index first_color = 0; order.size() > 0; first_color += colors_per_pass) {
    const auto size = static_cast<GlobalIndex>(order.size());
    const auto nodes = allocate<Index>(space, "Cementite::Coloring::nodes", size * nodes_per_cell);
    for_each(
        space, "Cementite::Coloring::gather", size * nodes_per_cell, KOKKOS_LAMBDA(GlobalIndex i) {
          const auto entry = static_cast<Index>(i);
          nodes(entry) =
              cell_nodes(order(entry / nodes_per_cell) * nodes_per_cell + entry % nodes_per_cell);
        });
    const auto pass = color_pass(space, nodes, nodes_per_cell, n_nodes);

    // The uncoloured cells keep their order for the pass with the next 64 colours.
    const auto offsets = allocate<Index>(space, "Cementite::Coloring::offsets", size);
    for_each(
        space, "Cementite::Coloring::store", size, KOKKOS_LAMBDA(GlobalIndex i) {
          offsets(i) = pass(i) == uncolored ? 1 : 0;
          if (pass(i) != uncolored) colors(order(i)) = first_color + pass(i);
        });
    const auto rest =
        allocate<Index>(space, "Cementite::Coloring::rest", exclusive_scan(space, offsets));
    for_each(
        space, "Cementite::Coloring::defer", size, KOKKOS_LAMBDA(GlobalIndex i) {
          if (pass(i) == uncolored) rest(offsets(i)) = order(i);
        });
    order = rest;
  }
  return colors;
}

Coloring color_on_device(const ExecutionSpace& space, const DeviceArray<Index>& cell_nodes,
                         int nodes_per_cell, Index n_nodes) {
  const Index n_cells =
      checked_index(static_cast<GlobalIndex>(cell_nodes.size()), "cell-node pairs") /
      nodes_per_cell;
  if (n_cells == 0) return {{}, {0}};
  const auto colors = on_gpu
                          ? greedy_colors_in_parallel(space, cell_nodes, nodes_per_cell, n_nodes,
                                                      hashed_order(space, n_cells))
                          : greedy_colors_in_sequence(space, cell_nodes, nodes_per_cell, n_nodes);
  // The transpose of a table with one colour for each cell lists the cells by colour.
  const Incidence by_color = make_incidence(space, colors, largest(space, colors) + 1);
  return {by_color.entries, to_host(space, by_color.offsets)};
}

}  // namespace cementite::detail
