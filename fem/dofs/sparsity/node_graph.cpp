// Stores the node graph, and finds the fill-in that multi-point constraints add to it.

#include "cementite/fem/dofs/sparsity/node_graph.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/sort.hpp"
#include "cementite/core/host/short_lists.hpp"
#include "cementite/fem/dofs/sparsity/condensed_cells.hpp"
#include "cementite/parallel/halo/directory.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

struct ConstraintNode {
  Index first_dof;  // as a global number
  int size;         // its number of dofs
};

// A host numbering of nodes that also covers remote masters: first the dof handler's local nodes,
// and then the other nodes of the local dofs' masters. Construction is collective.
struct HostNodes {
  explicit HostNodes(const DofHandlerBase& dofs)
      : map(*dofs.map()),
        directory(map),
        first_dofs(to_host(dofs.context().space(), numbering(dofs).first_dofs)) {}

  // `resolved` has the rows of the owned dofs and the ghosts.
  HostNodes(const DofHandlerBase& dofs, const ConstraintRows& resolved) : HostNodes(dofs) {
    std::vector<Index> masters;
    list_remote_dofs(resolved.dofs(), resolved.list(), masters);
    std::erase_if(masters, [&](Index dof) { return directory.local(dof) >= 0; });
    remote = OwnerLookup(resolved.dofs(), std::move(masters)).fetch<ConstraintNode>([&](Index dof) {
      return describe(local_node(static_cast<Index>(map.global(dof))));
    });
    const auto same = [](ConstraintNode a, ConstraintNode b) { return a.first_dof == b.first_dof; };
    remote.erase(std::unique(remote.begin(), remote.end(), same), remote.end());
  }

  [[nodiscard]] Index n_local() const { return static_cast<Index>(first_dofs.size()) - 1; }

  // Returns the local node of a dof, or -1 if this part does not hold the dof.
  [[nodiscard]] Index local_node(Index global_dof) const {
    const auto after =
        std::upper_bound(first_dofs.begin(), first_dofs.end(), directory.local(global_dof));
    return static_cast<Index>(after - first_dofs.begin()) - 1;
  }

  // Returns the node, local or not, of a dof that appears in a multi-point constraint.
  [[nodiscard]] Index node_of(Index global_dof) const {
    const Index node = local_node(global_dof);
    if (node >= 0) return node;
    const auto after = std::ranges::upper_bound(remote, global_dof, {}, &ConstraintNode::first_dof);
    return n_local() + static_cast<Index>(after - remote.begin()) - 1;
  }

  [[nodiscard]] ConstraintNode describe(Index node) const {
    if (node >= n_local()) return remote[node - n_local()];
    return {static_cast<Index>(map.global(first_dofs[node])),
            first_dofs[node + 1] - first_dofs[node]};
  }

  const IndexMap& map;
  Directory directory;
  std::vector<Index> first_dofs;
  std::vector<ConstraintNode> remote;  // ascending
};

// The master nodes of each node that has a dependent dof. These are the nodes of its dofs' masters,
// including prescribed masters, and the node itself if one of its dofs has no master.
struct NodeMasters {
  NodeMasters(const HostNodes& nodes, const ConstraintRows& resolved, Index n_owned)
      : offsets(nodes.n_local() + 1) {
    std::map<Index, std::vector<const MultiPointConstraint*>> by_node;
    for (const MultiPointConstraint& mpc : resolved.list()) {
      if (const Index node = nodes.local_node(mpc.dof); node >= 0) by_node[node].push_back(&mpc);
    }
    for (const auto& [node, mpcs] : by_node) {
      Index n_without_masters = nodes.describe(node).size;
      std::vector<Index> list;
      for (const MultiPointConstraint* mpc : mpcs) {
        const std::size_t before = list.size();
        for (const AffineTerm& term : mpc->terms) {
          if (!resolved.is_constant(term.dof)) list.push_back(nodes.node_of(term.dof));
        }
        if (list.size() > before) --n_without_masters;
      }
      if (n_without_masters > 0) list.push_back(node);
      std::sort(list.begin(), list.end());
      list.erase(std::unique(list.begin(), list.end()), list.end());
      if (node < n_owned) dependent.push_back(node);
      masters.insert(masters.end(), list.begin(), list.end());
      offsets[node + 1] = static_cast<Index>(list.size());
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  }

  std::vector<Index> dependent;  // the owned nodes that have a dependent dof
  std::vector<Index> offsets;    // [node + 1]
  std::vector<Index> masters;
};

// Lists the pairs of nodes that a dependent node contributes to the fill-in.
struct Pairs {
  NodeGraph graph;
  const Index* offsets;
  const Index* masters;

  // If set, the offsets of HangingNodes. Those nodes are then condensed in the graph's fill-in.
  const Index* hanging = nullptr;

  [[nodiscard]] KOKKOS_FUNCTION bool is_condensed(Index node) const {
    return hanging != nullptr && hanging[node] < hanging[node + 1];
  }

  template <class Take>
  KOKKOS_FUNCTION void for_each_other(Index node, const Take& take) const {
    if (is_condensed(node)) return;
    graph.for_each_coupled(node, [&](Index other) {
      if (!is_condensed(other)) take(other);
    });
  }

  // Calls `take(row, column)` for each pair. The transposed pair is included only for an
  // independent neighbour, since a dependent neighbour lists its own.
  template <class Take>
  KOKKOS_FUNCTION void of(Index node, const Take& take) const {
    for_each_other(node, [&](Index other) {
      for (Index k = offsets[node]; k < offsets[node + 1]; ++k) {
        for (Index l = offsets[other]; l < offsets[other + 1]; ++l) take(masters[k], masters[l]);
        if (offsets[other] < offsets[other + 1]) continue;
        take(masters[k], other);
        take(other, masters[k]);
      }
    });
  }

  [[nodiscard]] KOKKOS_FUNCTION GlobalIndex count(Index node) const {
    GlobalIndex others = 0;
    for_each_other(node, [&](Index other) {
      others += offsets[other] < offsets[other + 1] ? offsets[other + 1] - offsets[other] : 2;
    });
    return others * (offsets[node + 1] - offsets[node]);
  }
};

// Sends each pair to the part that owns its row, and builds the fill-in from the pairs received.
FillIn share_pairs(const HostNodes& nodes, const std::vector<Index>& rows,
                   const std::vector<std::uint32_t>& columns) {
  struct Pair {
    Index row, column;  // the global numbers of the nodes' first dofs
    int column_size;
  };
  std::vector<std::vector<Pair>> lists(nodes.map.communicator().size());
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const Index row = nodes.describe(rows[k]).first_dof;
    const ConstraintNode column = nodes.describe(static_cast<Index>(columns[k]));
    lists[nodes.directory.owner(row)].push_back({row, column.first_dof, column.size});
  }
  std::vector<Index> first_dofs = nodes.first_dofs;
  std::vector<GlobalIndex> extra_ghosts;
  std::map<Index, Index> extra_nodes;
  std::vector<std::pair<Index, Index>> pairs;
  for (const Pair& pair : joined(exchange_lists(nodes.map.communicator(), std::move(lists)))) {
    Index column = nodes.local_node(pair.column);
    if (column < 0) {
      const auto [extra, is_new] =
          extra_nodes.try_emplace(pair.column, static_cast<Index>(first_dofs.size()) - 1);
      column = extra->second;
      if (is_new) first_dofs.push_back(first_dofs.back() + pair.column_size);
      for (int c = 0; is_new && c < pair.column_size; ++c) extra_ghosts.push_back(pair.column + c);
    }
    pairs.emplace_back(nodes.local_node(pair.row), column);
  }
  std::sort(pairs.begin(), pairs.end());
  std::vector<Index> offsets(nodes.n_local() + 1), coupled;
  for (const auto& [row, column] : pairs) {
    ++offsets[row + 1];
    coupled.push_back(column);
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  const auto& space = nodes.map.context().space();
  const char* label = "Cementite::FillIn::shared";
  return {to_device(space, label, offsets), to_device(space, label, coupled),
          to_device(space, label, first_dofs), std::move(extra_ghosts)};
}

// Writes out the rows [first, end) of a graph, with its fill-in. The other rows stay empty.
FillIn store_rows(const ExecutionSpace& space, const NodeGraph& graph, Index first, Index end,
                  Index n_nodes) {
  const char* label = "Cementite::FillIn::hanging";
  const auto offsets = allocate_filled<Index>(space, label, GlobalIndex{n_nodes} + 1);
  for_each(
      space, label, end - first, KOKKOS_LAMBDA(Index k) {
        Index count = 0;
        graph.for_each_coupled(first + k, [&](Index) { ++count; });
        offsets(first + k) = count;
      });
  const auto nodes = allocate<Index>(
      space, label,
      checked_index(exclusive_scan(space, offsets), "pairs of nodes that hanging nodes couple"));
  for_each(
      space, label, end - first, KOKKOS_LAMBDA(Index k) {
        Index next = offsets(first + k);
        graph.for_each_coupled(first + k, [&](Index other) { nodes(next++) = other; });
      });
  return {offsets, nodes, {}};
}

// C^T K C is the matrix of the condensed cells, so their graph is the fill-in.
FillIn hanging_fill_in(const DofHandlerBase& dofs) {
  const auto& space = dofs.context().space();
  const Numbering& nodes = numbering(dofs);
  const auto [table, width] = condensed_cells(dofs);
  const Incidence incidence = make_incidence(space, table, nodes.n_nodes);
  NodeGraph graph{table.data(), incidence.offsets.data(), incidence.entries.data(), width, nullptr,
                  nullptr};
  const StoredNeighbors stored = store_neighbors(space, graph, nodes.n_nodes);
  FillIn received{{}, {}, nodes.first_dofs};
  if (dofs.context().communicator().size() > 1) {
    const FillIn sent = store_rows(space, graph, nodes.n_owned_nodes, nodes.n_nodes, nodes.n_nodes);
    const auto offsets = to_host(space, sent.offsets);
    const auto columns = to_host(space, sent.nodes);
    std::vector<Index> rows;
    for (Index node = nodes.n_owned_nodes; node < nodes.n_nodes; ++node)
      rows.resize(offsets[node + 1], node);
    received = share_pairs(HostNodes(dofs), rows, {columns.begin(), columns.end()});
    graph.fill_offsets = received.offsets.data();
    graph.fill_nodes = received.nodes.data();
  }
  const FillIn own = store_rows(space, graph, 0, nodes.n_owned_nodes, nodes.n_nodes);
  space.fence();  // the kernels read the graph's arrays
  return {own.offsets, own.nodes, received.first_dofs, std::move(received.extra_ghosts)};
}

// The fill-in of any constraints, pair by pair. `graph` may have that of the hanging nodes already,
// which the result then leaves out.
FillIn pairwise_fill_in(const DofHandlerBase& dofs, const NodeGraph& graph,
                        const ResolvedConstraints& resolved) {
  const auto& space = dofs.context().space();
  const Index n_nodes = numbering(dofs).n_nodes;
  const auto rows = resolved.rows_with_ghosts(*dofs.map());
  const HostNodes nodes(dofs, *rows);
  const NodeMasters host(nodes, *rows, numbering(dofs).n_owned_nodes);
  const auto dependent = to_device(space, "Cementite::FillIn::dependent", host.dependent);
  const auto offsets = to_device(space, "Cementite::FillIn::master_offsets", host.offsets);
  const auto masters = to_device(space, "Cementite::FillIn::masters", host.masters);
  const Pairs pairs{graph, offsets.data(), masters.data(),
                    graph.fill_offsets != nullptr ? hanging_view(dofs).offsets : nullptr};

  const GlobalIndex n_dependent = std::ssize(host.dependent);
  const auto starts = allocate<GlobalIndex>(space, "Cementite::FillIn::starts", n_dependent);
  for_each(
      space, "Cementite::FillIn::count", n_dependent,
      KOKKOS_LAMBDA(GlobalIndex k) { starts(k) = pairs.count(dependent(k)); });
  const Index size =
      checked_index(exclusive_scan(space, starts), "pairs of nodes that affine constraints couple");
  PairSorter sorter(space, size);
  std::uint32_t* keys = sorter.keys().data();
  Index* values = sorter.values().data();
  for_each(
      space, "Cementite::FillIn::list", n_dependent, KOKKOS_LAMBDA(GlobalIndex k) {
        GlobalIndex at = starts(k);
        pairs.of(dependent(k), [&](Index row, Index column) {
          keys[at] = column;
          values[at++] = row;
        });
      });
  if (dofs.context().communicator().size() > 1) {
    return share_pairs(nodes, to_host(space, sorter.values()), to_host(space, sorter.keys()));
  }
  // Sort the pairs by column, and then stably by row.
  sorter.sort(n_nodes);
  keys = sorter.keys().data();
  values = sorter.values().data();
  for_each(
      space, "Cementite::FillIn::transpose", size, KOKKOS_LAMBDA(GlobalIndex k) {
        const auto column = static_cast<Index>(keys[k]);
        keys[k] = values[k];
        values[k] = column;
      });
  sorter.sort(n_nodes);
  return {sorter.key_offsets(n_nodes), sorter.values(), numbering(dofs).first_dofs};
}

// The union of the fill-ins, with the extra ghosts of `second`.
FillIn merged_fill_in(const ExecutionSpace& space, const FillIn& first, FillIn second) {
  const char* label = "Cementite::FillIn::merged";
  const auto n_nodes = static_cast<Index>(first.offsets.size()) - 1;
  const Index *a_offsets = first.offsets.data(), *a = first.nodes.data();
  const Index *b_offsets = second.offsets.data(), *b = second.nodes.data();
  const auto offsets = allocate<Index>(space, label, GlobalIndex{n_nodes} + 1);
  const auto nodes = allocate<Index>(
      space, label,
      checked_index(static_cast<GlobalIndex>(first.nodes.size() + second.nodes.size()),
                    "pairs of nodes that constraints couple"));
  for_each(
      space, label, GlobalIndex{n_nodes} + 1, KOKKOS_LAMBDA(Index node) {
        Index i = a_offsets[node], j = b_offsets[node];
        offsets(node) = i + j;
        if (node == n_nodes) return;
        const Index a_end = a_offsets[node + 1], b_end = b_offsets[node + 1];
        for (Index at = i + j; at < a_end + b_end; ++at)
          nodes(at) = j == b_end || (i < a_end && a[i] < b[j]) ? a[i++] : b[j++];
      });
  space.fence();  // the kernel reads the arrays of `second`
  return {offsets, nodes, second.first_dofs, std::move(second.extra_ghosts)};
}

}  // namespace

StoredNeighbors store_neighbors([[maybe_unused]] const ExecutionSpace& space,
                                [[maybe_unused]] NodeGraph& graph, [[maybe_unused]] Index n_nodes) {
#ifdef __CUDACC__
  return {};
#else
  if (graph.n_facets > 0) return {};
  // Each chunk of nodes packs its lists into room for all nodes of all its cells. The rest of that
  // room is never touched, and so takes no memory.
  const auto room_before = [&](GlobalIndex node) {
    return GlobalIndex{graph.offsets[node]} * graph.nodes_per_cell + node;
  };
  const char* label = "Cementite::NodeGraph::stored";
  const StoredNeighbors stored{allocate<GlobalIndex>(space, label, n_nodes),
                               allocate<Index>(space, label, room_before(n_nodes))};
  const GlobalIndex n_chunks = space.concurrency();
  for_each(space, label, n_chunks, [&](GlobalIndex chunk) {
    const GlobalIndex first = n_nodes * chunk / n_chunks;
    GlobalIndex start = room_before(first);
    for (auto node = static_cast<Index>(first); node < n_nodes * (chunk + 1) / n_chunks; ++node) {
      Index* list = &stored.lists(start);
      Index length =
          union_of_rows(graph.cell_nodes, graph.nodes_per_cell, graph.entries + graph.offsets[node],
                        graph.offsets[node + 1] - graph.offsets[node], list + 1);
      if (length < 0) {
        length = 0;
        graph.for_each_neighbor(node, [&](Index other) { list[++length] = other; });
      }
      list[0] = length;
      stored.starts(node) = start;
      start += 1 + length;
    }
  });
  space.fence();  // the kernel reads this function's variables
  graph.stored_starts = stored.starts.data();
  graph.stored_lists = stored.lists.data();
  return stored;
#endif
}

// A hanging node has thousands of pairs at higher orders, so they are listed only where the
// condensed cells do not serve.
FillIn find_fill_in(const DofHandlerBase& dofs, NodeGraph graph,
                    const ResolvedConstraints& resolved) {
  if (!has_hanging_dofs(dofs) || graph.n_facets > 0) return pairwise_fill_in(dofs, graph, resolved);
  FillIn hanging = hanging_fill_in(dofs);
  if (resolved.only_hanging()) return hanging;
  // The masters of an extra ghost are unknown here.
  if (on_any_rank(dofs.context().communicator(), !hanging.extra_ghosts.empty()))
    return pairwise_fill_in(dofs, graph, resolved);
  graph.fill_offsets = hanging.offsets.data();
  graph.fill_nodes = hanging.nodes.data();
  return merged_fill_in(dofs.context().space(), hanging, pairwise_fill_in(dofs, graph, resolved));
}

}  // namespace cementite::detail
