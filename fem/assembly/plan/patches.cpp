// Builds patches, slots, conflict rounds and batch schedules on the device.

#include "cementite/fem/assembly/plan/patches.hpp"

#include <algorithm>
#include <limits>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/sort.hpp"
#include "cementite/core/device/team.hpp"
#include "cementite/core/error.hpp"
#include "cementite/core/host/short_lists.hpp"

namespace cementite::detail {
namespace {

struct ItemPatches {
  const Index* nodes;
  int n;
  Index nodes_per_patch;

  // Calls `take` once with each patch that an item touches.
  template <class Take>
  KOKKOS_FUNCTION void for_each(GlobalIndex item, const Take& take) const {
    const Index* own = nodes + item * n;
    for (int i = 0; i < n; ++i) {
      const Index patch = own[i] / nodes_per_patch;
      const Index first = patch * nodes_per_patch;
      int j = 0;
      while (own[j] < first || own[j] - first >= nodes_per_patch) ++j;
      if (j == i) take(patch);
    }
  }
};

// The slots of one item's n nodes, [i][j], on a CPU.
template <class Slot>
void find_slots_in_short_rows(const NodeRowsView& rows, const Index* nodes, int n, Slot* slots) {
  const bool blocks = rows.pattern.block_size > 1;
  const int unit = blocks ? 1 : rows.slot_unit;
  Index numbers[short_list_length + 8];
  for (int j = 0; j < n; ++j) numbers[j] = blocks ? nodes[j] : rows.first_dofs[nodes[j]];
  std::fill_n(numbers + n, 8, 0);
  for (int i = 0; i < n; ++i) {
    const GlobalIndex start = rows.pattern.offset(numbers[i]);
    const auto length = static_cast<Index>(rows.pattern.offset(numbers[i] + 1) - start);
    Index found[short_list_length];
    count_below(numbers, n, rows.pattern.columns + start, unit == 1 ? length : length / unit, unit,
                found);
    for (int j = 0; j < n; ++j) slots[i * n + j] = static_cast<Slot>(found[j]);
  }
}

// Finds the slot of each pair of an item's nodes by a binary search of the row: [item][i][j].
template <class Slot>
DeviceArray<Slot> find_slots(const ExecutionSpace& space, const ItemTable& table,
                             const NodeRowsView& rows) {
  const int n = table.nodes_per_item;
  const auto nodes = table.nodes;
  const auto n_entries = static_cast<GlobalIndex>(nodes.size());
  const auto slots = allocate<Slot>(space, "Cementite::AssemblyPlan::slots", n_entries * n);
#ifndef __CUDACC__
  if (n <= short_list_length && most_slots(space, rows, table.n_nodes) <= short_list_length) {
    for_each(space, "Cementite::AssemblyPlan::find_slots", table.size(), [&](GlobalIndex item) {
      find_slots_in_short_rows(rows, &nodes(item * n), n, &slots(item * n * n));
    });
    return slots;
  }
#endif
  for_each(
      space, "Cementite::AssemblyPlan::find_slots", n_entries, KOKKOS_LAMBDA(GlobalIndex entry) {
        const bool blocks = rows.pattern.block_size > 1;
        const auto number = [&](Index node) { return blocks ? node : rows.first_dofs[node]; };
        const Index row = number(nodes(entry));
        const GlobalIndex start = rows.pattern.offset(row);
        const auto length = static_cast<Index>(rows.pattern.offset(row + 1) - start);
        const Index* others = &nodes(static_cast<Index>(entry) / n * n);
        for (int j = 0; j < n; ++j) {
          const Index at = lower_bound(rows.pattern.columns + start, 0, length, number(others[j]));
          slots(entry * n + j) = static_cast<Slot>(blocks ? at : at / rows.slot_unit);
        }
      });
  return slots;
}

// Assigns items to batches by first-fit greedy colouring, with one lane for each patch. Sets each
// item's sort key to patch * max_batches + batch. Returns false if a patch runs out of batches.
bool choose_batches(const ExecutionSpace& space, const ItemTable& table, const Patches& patches,
                    int batch_size, const DeviceArray<std::uint32_t>& keys) {
  constexpr int max_batches = Schedule::max_batches;
  const int n = table.nodes_per_item;
  const auto nodes = table.nodes;
  // [node][local node i]: a bit mask of the batches in which some item has this node as its node i.
  const auto taken = allocate_filled<std::uint64_t>(space, "Cementite::AssemblyPlan::taken",
                                                    GlobalIndex{table.n_nodes} * n);
  const auto failed = allocate_filled<Index>(space, "Cementite::AssemblyPlan::failed", 1);
  for_each(
      space, "Cementite::AssemblyPlan::choose_batches", patches.size(),
      KOKKOS_LAMBDA(GlobalIndex patch) {
        const GlobalIndex first = patch * patches.nodes_per_patch;
        const auto owned = [&](Index node) {
          return node >= first && node < first + patches.nodes_per_patch;
        };
        int sizes[max_batches] = {};
        std::uint64_t full = 0;
        for (Index k = patches.offsets(patch); k < patches.offsets(patch + 1); ++k) {
          const Index* own = &nodes(GlobalIndex{patches.items(k)} * n);
          std::uint64_t closed = full;
          for (int i = 0; i < n; ++i) {
            if (owned(own[i])) closed |= taken(GlobalIndex{own[i]} * n + i);
          }
          int batch = 0;
          while (batch < max_batches && (closed >> batch & 1) != 0) ++batch;
          if (batch == max_batches) {
            Kokkos::atomic_fetch_max(failed.data(), 1);
            return;
          }
          const std::uint64_t bit = std::uint64_t{1} << batch;
          for (int i = 0; i < n; ++i) {
            if (owned(own[i])) taken(GlobalIndex{own[i]} * n + i) |= bit;
          }
          if (++sizes[batch] == batch_size) full |= bit;
          keys(k) = static_cast<std::uint32_t>(patch * max_batches + batch);
        }
      });
  return read(space, failed, 0) == 0;
}

}  // namespace

Patches make_patches(const ExecutionSpace& space, const ItemTable& table, Index nodes_per_patch) {
  const ItemPatches touched{table.nodes.data(), table.nodes_per_item, nodes_per_patch};
  const auto starts =
      allocate_filled<Index>(space, "Cementite::AssemblyPlan::starts", table.size());
  for_each(
      space, "Cementite::AssemblyPlan::count_patches", table.size(),
      KOKKOS_LAMBDA(GlobalIndex item) { touched.for_each(item, [&](Index) { ++starts(item); }); });
  PairSorter sorter(space, static_cast<Index>(exclusive_scan(space, starts)));
  const auto keys = sorter.keys();
  const auto items = sorter.values();
  for_each(
      space, "Cementite::AssemblyPlan::list_patches", table.size(),
      KOKKOS_LAMBDA(GlobalIndex item) {
        Index k = starts(item);
        touched.for_each(item, [&](Index patch) {
          keys(k) = patch;
          items(k++) = static_cast<Index>(item);
        });
      });
  const auto n_patches = static_cast<Index>(ceil_div<GlobalIndex>(table.n_nodes, nodes_per_patch));
  sorter.sort(n_patches);
  return {nodes_per_patch, sorter.key_offsets(n_patches), sorter.values()};
}

Index largest_patch(const ExecutionSpace& space, const NodeRowsView& rows, Index n_nodes,
                    Index nodes_per_patch) {
  const auto n_patches = ceil_div<GlobalIndex>(n_nodes, nodes_per_patch);
  const auto sizes = allocate<Index>(space, "Cementite::AssemblyPlan::patch_sizes", n_patches);
  constexpr GlobalIndex limit = std::numeric_limits<Index>::max();
  for_each(
      space, "Cementite::AssemblyPlan::patch_sizes", n_patches, KOKKOS_LAMBDA(GlobalIndex patch) {
        const auto first = static_cast<Index>(patch * nodes_per_patch);
        const Index end = first + min(nodes_per_patch, n_nodes - first);
        sizes(patch) = static_cast<Index>(min(rows.start(end) - rows.start(first), +limit));
      });
  return largest(space, sizes);
}

Index most_slots(const ExecutionSpace& space, const NodeRowsView& rows, Index n_nodes) {
  return largest_patch(space, rows, n_nodes, 1) / (rows.slot_unit * rows.slot_unit);
}

Slots make_slots(const ExecutionSpace& space, const ItemTable& table, const NodeRowsView& rows) {
  if (most_slots(space, rows, table.n_nodes) <= 1 << 8) {
    return {find_slots<std::uint8_t>(space, table, rows), {}};
  }
  return {{}, find_slots<std::uint16_t>(space, table, rows)};
}

DeviceArray<std::uint8_t> make_conflict_rounds(const ExecutionSpace& space, const ItemTable& table,
                                               const Incidence& incidence, Index nodes_per_patch) {
  const int n = table.nodes_per_item;
  const auto nodes = table.nodes;
  const GlobalIndex size = static_cast<GlobalIndex>(nodes.size()) * n;
  const auto conflict_rounds =
      allocate<std::uint8_t>(space, "Cementite::AssemblyPlan::conflict_rounds", size);
  for_each(
      space, "Cementite::AssemblyPlan::conflict_rounds", size, KOKKOS_LAMBDA(GlobalIndex step) {
        const auto k = static_cast<Index>(step / n);
        const auto j = static_cast<int>(step % n);
        const auto column = [&](Index at) { return nodes(incidence.entries(at) / n * n + j); };
        const Index node = nodes(incidence.entries(k));
        const Index lane = (k - incidence.offsets(node - node % nodes_per_patch)) % warp_size;
        int conflict_round = 0;
        for (Index other = max(k - lane, incidence.offsets(node)); other < k; ++other) {
          conflict_round += column(other) == column(k) ? 1 : 0;
        }
        conflict_rounds(step) = static_cast<std::uint8_t>(conflict_round);
      });
  return conflict_rounds;
}

std::optional<Schedule> make_schedule(const ExecutionSpace& space, const ItemTable& table,
                                      const NodeRowsView& rows, Index nodes_per_patch,
                                      int batch_size) {
  Schedule schedule;
  schedule.nodes_per_patch = nodes_per_patch;
  schedule.largest = largest_patch(space, rows, table.n_nodes, nodes_per_patch);
  DeviceArray<Index> order;
  {  // The patch lists are freed before the tables are allocated, to lower the peak memory.
    const Patches patches = make_patches(space, table, nodes_per_patch);
    schedule.n_patches = patches.size();
    const GlobalIndex n_batches = GlobalIndex{patches.size()} * Schedule::max_batches;
    const auto n_entries = static_cast<GlobalIndex>(patches.items.size()) * table.nodes_per_item;
    if (max(n_batches, n_entries) >= std::numeric_limits<Index>::max()) return std::nullopt;
    PairSorter sorter(space, static_cast<Index>(patches.items.size()));
    if (!choose_batches(space, table, patches, batch_size, sorter.keys())) return std::nullopt;
    copy_array(space, sorter.values(), patches.items);
    sorter.sort(n_batches);
    schedule.batch_offsets = sorter.key_offsets(static_cast<Index>(n_batches));
    order = sorter.values();
  }
  schedule.items = {take_rows(space, table.nodes, table.nodes_per_item, order),
                    take_rows(space, table.ids, 1, order), table.nodes_per_item, table.n_nodes};
  schedule.slots = make_slots(space, schedule.items, rows);
  return schedule;
}

}  // namespace cementite::detail
