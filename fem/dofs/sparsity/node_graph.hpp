#pragma once

// The adjacency graph of a dof handler's nodes, from which sparsity patterns are built.

#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"
#include "cementite/fem/grid/connectivity/hanging_facets.hpp"
#include "cementite/fem/grid/topology.hpp"

namespace cementite::detail {

/// An implicit graph, for kernels: a node's neighbours are computed on demand from the cells around
/// the node. The cell arrays are those of Numbering.
struct NodeGraph {
  const Index* cell_nodes;
  const Index* offsets;  ///< with `entries`, the Incidence of `cell_nodes`
  const Index* entries;
  int nodes_per_cell;

  const Index* cell_ids;
  const Index* cell_positions;
  TopologyView topology = {};
  int n_facets = 0;  ///< 0 unless cells couple across facets
  FinerView finer = {};

  const Index* fill_offsets = nullptr;  ///< with `fill_nodes`, the FillIn, if there is one
  const Index* fill_nodes = nullptr;

  const GlobalIndex* stored_starts = nullptr;  ///< with `stored_lists`, the StoredNeighbors, if any
  const Index* stored_lists = nullptr;

  /// Calls `take` for each node that shares a cell or an interface with `node`, itself included, in
  /// ascending order. Each pass collects the next lowest neighbours in a buffer of fixed size, so
  /// rows of any length need no allocation.
  template <class Take>
  KOKKOS_FUNCTION void for_each_neighbor(Index node, const Take& take) const {
    if (!on_gpu && stored_starts != nullptr) {
      const Index* list = stored_lists + stored_starts[node];
      for (Index m = 1; m <= list[0]; ++m) take(list[m]);
      return;
    }
    constexpr int window = 128;
    Index sorted[window];
    Index done = no_node;  // the last node taken; this start also skips the padding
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
        const Index position = entries[k] / nodes_per_cell;
        insert(position);
        for (int facet = 0; facet < n_facets; ++facet) {
          const Index beyond = topology.neighbor(cell_ids[position], facet).cell;
          if (beyond != no_cell) insert(cell_positions[beyond]);
        }
        if (n_facets == 0) continue;
        finer.for_each(cell_ids[position],
                       [&](const HangingEntity& pair) { insert(cell_positions[pair.fine]); });
      }
      for (int m = 0; m < size; ++m) take(sorted[m]);
      if (size == 0) break;
    }
  }

  /// As for_each_neighbor, with the fill-in of the constraints merged in.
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

/// The neighbours of all nodes. A CPU computes them once and reads them in each pass over the
/// graph, where a GPU has less memory to spare and computes them again.
struct StoredNeighbors {
  DeviceArray<GlobalIndex> starts;  ///< [node]: where its list starts
  DeviceArray<Index> lists;         ///< each is its length and then the neighbours, ascending
};

/// Stores the neighbours and lets `graph` read them, on a CPU and without interfaces. Otherwise it
/// does nothing. The result must outlive the uses of the graph.
StoredNeighbors store_neighbors(const ExecutionSpace& space, NodeGraph& graph, Index n_nodes);

/// The edges that condensation adds to the node graph. For each pair of neighbours of which at
/// least one is dependent, C^T K C couples the masters of one to the masters of the other. An
/// independent node counts as its own master.
struct FillIn {
  DeviceArray<Index> offsets;  ///< [node + 1]
  DeviceArray<Index> nodes;    ///< ascending for each node, with duplicates

  /// A master on another part need not be a ghost of the dof handler. Such nodes are numbered after
  /// the handler's own: `first_dofs` extends Numbering::first_dofs to them, and `extra_ghosts`
  /// holds the global numbers of their dofs.
  DeviceArray<Index> first_dofs;
  std::vector<GlobalIndex> extra_ghosts = {};
};

/// Computes the fill-in of the rows that this part owns. Collective.
FillIn find_fill_in(const DofHandlerBase& dofs, NodeGraph graph,
                    const ResolvedConstraints& resolved);

}  // namespace cementite::detail
