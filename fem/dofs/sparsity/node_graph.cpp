#include "cementite/fem/dofs/sparsity/node_graph.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/sort.hpp"
#include "cementite/parallel/halo/directory.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// The handler's nodes on the host, followed by those of ResolvedConstraints::nodes.
struct HostNodes {
  HostNodes(const DofHandlerBase& dofs, const ResolvedConstraints& all_ties)
      : map(*dofs.map()),
        ties(all_ties),
        directory(map),
        first_dofs(to_host(dofs.context().space(), numbering(dofs).first_dofs)) {}

  [[nodiscard]] Index n_local() const { return static_cast<Index>(first_dofs.size()) - 1; }

  // -1 if this part does not hold it.
  [[nodiscard]] Index local_node(Index global_dof) const {
    const auto after =
        std::upper_bound(first_dofs.begin(), first_dofs.end(), directory.local(global_dof));
    return static_cast<Index>(after - first_dofs.begin()) - 1;
  }

  [[nodiscard]] Index node_of(Index dof_of_tie) const {
    const Index node = local_node(dof_of_tie);
    return node >= 0 ? node : n_local() + ties.node_of(dof_of_tie);
  }

  [[nodiscard]] TiedNode describe(Index node) const {
    if (node >= n_local()) return ties.nodes()[node - n_local()];
    return {static_cast<Index>(map.global(first_dofs[node])),
            first_dofs[node + 1] - first_dofs[node], 0};
  }

  const IndexMap& map;
  const ResolvedConstraints& ties;
  Directory directory;
  std::vector<Index> first_dofs;
};

// The nodes that each tied node stands for: those of its dofs' masters, prescribed ones included,
// and itself if one of its dofs has no master.
struct NodeMasters {
  NodeMasters(const HostNodes& nodes, Index n_owned) : offsets(nodes.n_local() + 1) {
    std::map<Index, std::vector<const Tie*>> by_node;
    for (const Tie& tie : nodes.ties.list()) {
      if (const Index node = nodes.local_node(tie.dof); node >= 0) by_node[node].push_back(&tie);
    }
    for (const auto& [node, ties] : by_node) {
      Index on_their_own = nodes.describe(node).size;
      std::vector<Index> list;
      for (const Tie* tie : ties) {
        const std::size_t before = list.size();
        for (const AffineTerm& term : tie->terms) {
          if (!nodes.ties.is_constant(term.dof)) list.push_back(nodes.node_of(term.dof));
        }
        if (list.size() > before) --on_their_own;
      }
      if (on_their_own > 0) list.push_back(node);
      std::sort(list.begin(), list.end());
      list.erase(std::unique(list.begin(), list.end()), list.end());
      if (node < n_owned) tied.push_back(node);
      masters.insert(masters.end(), list.begin(), list.end());
      offsets[node + 1] = static_cast<Index>(list.size());
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  }

  std::vector<Index> tied;     // and owned
  std::vector<Index> offsets;  // [node + 1]
  std::vector<Index> masters;
};

struct Pairs {
  NodeGraph graph;
  const Index* offsets;
  const Index* masters;

  // A neighbour that is tied too lists the transposed pairs itself.
  template <class Take>
  KOKKOS_FUNCTION void of(Index node, const Take& take) const {
    graph.for_each_neighbor(node, [&](Index other) {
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
    graph.for_each_neighbor(node, [&](Index other) {
      others += offsets[other] < offsets[other + 1] ? offsets[other + 1] - offsets[other] : 2;
    });
    return others * (offsets[node + 1] - offsets[node]);
  }
};

// Sends each pair to the owner of its row.
FillIn share_pairs(const HostNodes& nodes, const std::vector<Index>& rows,
                   const std::vector<std::uint32_t>& columns) {
  struct Pair {
    Index row, column;  // their first dofs
    int column_size;
  };
  std::vector<std::vector<Pair>> lists(nodes.map.communicator().size());
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const Index row = nodes.describe(rows[k]).first_dof;
    const TiedNode column = nodes.describe(static_cast<Index>(columns[k]));
    lists[nodes.directory.owner(row)].push_back({row, column.first_dof, column.size});
  }
  std::vector<Index> first_dofs = nodes.first_dofs;
  std::vector<GlobalIndex> far_dofs;
  std::map<Index, Index> far_nodes;
  std::vector<std::pair<Index, Index>> pairs;
  for (const Pair& pair : joined(exchange_lists(nodes.map.communicator(), std::move(lists)))) {
    Index column = nodes.local_node(pair.column);
    if (column < 0) {
      const auto [far, is_new] =
          far_nodes.try_emplace(pair.column, static_cast<Index>(first_dofs.size()) - 1);
      column = far->second;
      if (is_new) first_dofs.push_back(first_dofs.back() + pair.column_size);
      for (int c = 0; is_new && c < pair.column_size; ++c) far_dofs.push_back(pair.column + c);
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
          to_device(space, label, first_dofs), std::move(far_dofs)};
}

}  // namespace

FillIn find_fill_in(const DofHandlerBase& dofs, const NodeGraph& graph,
                    const ResolvedConstraints& ties) {
  const auto& space = dofs.context().space();
  const Index n_nodes = numbering(dofs).n_nodes;
  const HostNodes nodes(dofs, ties);
  const NodeMasters host(nodes, numbering(dofs).n_owned_nodes);
  const auto tied = to_device(space, "Cementite::FillIn::tied", host.tied);
  const auto offsets = to_device(space, "Cementite::FillIn::master_offsets", host.offsets);
  const auto masters = to_device(space, "Cementite::FillIn::masters", host.masters);
  const Pairs pairs{graph, offsets.data(), masters.data()};

  const GlobalIndex n_tied = std::ssize(host.tied);
  const auto starts = allocate<GlobalIndex>(space, "Cementite::FillIn::starts", n_tied);
  for_each(
      space, "Cementite::FillIn::count", n_tied,
      KOKKOS_LAMBDA(GlobalIndex k) { starts(k) = pairs.count(tied(k)); });
  const Index size =
      checked_index(exclusive_scan(space, starts), "pairs of nodes that affine constraints couple");
  PairSorter sorter(space, size);
  std::uint32_t* keys = sorter.keys().data();
  Index* values = sorter.values().data();
  for_each(
      space, "Cementite::FillIn::list", n_tied, KOKKOS_LAMBDA(GlobalIndex k) {
        GlobalIndex at = starts(k);
        pairs.of(tied(k), [&](Index row, Index column) {
          keys[at] = column;
          values[at++] = row;
        });
      });
  if (dofs.context().communicator().size() > 1) {
    return share_pairs(nodes, to_host(space, sorter.values()), to_host(space, sorter.keys()));
  }
  // By column, and then stably by row.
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

}  // namespace cementite::detail
