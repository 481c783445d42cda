// Builds the incidence by a stable sort of the table's entries by node.

#include "cementite/fem/grid/connectivity/incidence.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/sort.hpp"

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

}  // namespace cementite::detail
