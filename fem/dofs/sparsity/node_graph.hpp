#pragma once

// Which nodes a matrix couples.

#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"
#include "cementite/fem/grid/topology.hpp"

namespace cementite::detail {

struct NodeGraph {
  const Index* cell_nodes;
  const Index* offsets;  ///< with `places`, the Incidence of `cell_nodes`
  const Index* places;
  int nodes_per_cell;

  const Index* cell_ids;
  const Index* cell_positions;
  TopologyView topology = {};
  int n_facets = 0;  ///< 0 unless cells couple across facets

  const Index* fill_offsets = nullptr;  ///< of a FillIn, if there is one
  const Index* fill_nodes = nullptr;

  /// Calls `take` with each node that shares a cell or an interface with `node`, in ascending
  /// order. A pass keeps the lowest that fit a fixed window, so rows of any length need no memory
  /// of their own.
  template <class Take>
  KOKKOS_FUNCTION void for_each_neighbor(Index node, const Take& take) const {
    constexpr int window = 128;
    Index sorted[window];
    Index done = no_node;  // so that the gaps in a cell's nodes are passed over
    for (int size = window; size == window; done = sorted[size - 1]) {
      size = 0;
      const auto insert = [&](Index position) {
        const Index* nodes = cell_nodes + position * nodes_per_cell;
        for (int j = 0; j < nodes_per_cell; ++j) {
          const Index other = nodes[j];
          if (other <= done) continue;
          const int at = lower_bound(sorted, 0, size, other);
          if (at == window || (at < size && sorted[at] == other)) continue;
          size = min(size + 1, int{window});
          for (int m = size - 1; m > at; --m) sorted[m] = sorted[m - 1];
          sorted[at] = other;
        }
      };
      for (Index k = offsets[node]; k < offsets[node + 1]; ++k) {
        const Index position = places[k] / nodes_per_cell;
        insert(position);
        for (int facet = 0; facet < n_facets; ++facet) {
          const Index beyond = topology.neighbor(cell_ids[position], facet).cell;
          if (beyond != no_cell) insert(cell_positions[beyond]);
        }
      }
      for (int m = 0; m < size; ++m) take(sorted[m]);
      if (size == 0) break;
    }
  }

  /// The same, with the fill-in merged in.
  template <class Take>
  KOKKOS_FUNCTION void for_each_coupled(Index node, const Take& take) const {
    Index at = fill_offsets != nullptr ? fill_offsets[node] : 0;
    const Index end = fill_offsets != nullptr ? fill_offsets[node + 1] : 0;
    Index last = no_node;
    const auto once = [&](Index other) {
      if (other != last) take(other);
      last = other;
    };
    for_each_neighbor(node, [&](Index other) {
      for (; at < end && fill_nodes[at] < other; ++at) once(fill_nodes[at]);
      once(other);
    });
    for (; at < end; ++at) once(fill_nodes[at]);
  }
};

/// For each pair of neighbours of which one is tied, all pairs of their masters.
struct FillIn {
  DeviceArray<Index> offsets;  ///< [node + 1]
  DeviceArray<Index> nodes;    ///< ascending for each node, with repeats

  /// Masters on other parts may be no ghosts of the handler. They follow its nodes and its dofs.
  DeviceArray<Index> first_dofs;
  std::vector<GlobalIndex> far_dofs = {};
};

FillIn find_fill_in(const DofHandlerBase& dofs, const NodeGraph& graph,
                    const ResolvedConstraints& ties);

}  // namespace cementite::detail
