// Builds the incidence by a stable radix sort of the table's entries by node.

#include "cementite/fem/grid/connectivity/incidence.hpp"

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/sort.hpp"

namespace cementite::detail {

Incidence make_incidence(const ExecutionSpace& space, const DeviceArray<Index>& cell_nodes,
                         Index n_nodes) {
  const Index size = checked_index(static_cast<GlobalIndex>(cell_nodes.size()), "cell-node pairs");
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
