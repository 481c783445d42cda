#include "cementite/fem/dofs/detail/node_graph.hpp"

#include <algorithm>
#include <numeric>

#include "cementite/core/detail/arrays.hpp"
#include "cementite/core/detail/sort.hpp"

namespace cementite::detail {
namespace {

// The nodes that each tied node stands for: those of its dofs' masters, prescribed ones included,
// and itself if one of its dofs has no master.
struct NodeMasters {
  NodeMasters(const std::vector<Index>& first_dofs, const std::vector<Tie>& ties)
      : offsets(first_dofs.size()) {
    const auto node_of = [&](Index dof) {
      const auto after = std::upper_bound(first_dofs.begin(), first_dofs.end(), dof);
      return static_cast<Index>(after - first_dofs.begin()) - 1;
    };
    for (auto tie = ties.begin(); tie != ties.end();) {
      const Index node = node_of(tie->dof);
      Index on_their_own = first_dofs[node + 1] - first_dofs[node];
      std::vector<Index> list;
      for (; tie != ties.end() && tie->dof < first_dofs[node + 1]; ++tie) {
        const std::size_t before = list.size();
        for (const AffineTerm& term : tie->terms) {
          if (term.dof < first_dofs.back()) list.push_back(node_of(term.dof));
        }
        if (list.size() > before) --on_their_own;
      }
      if (on_their_own > 0) list.push_back(node);
      std::sort(list.begin(), list.end());
      list.erase(std::unique(list.begin(), list.end()), list.end());
      tied.push_back(node);
      masters.insert(masters.end(), list.begin(), list.end());
      offsets[node + 1] = static_cast<Index>(list.size());
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  }

  std::vector<Index> tied;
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

}  // namespace

FillIn find_fill_in(const DofHandlerBase& dofs, const NodeGraph& graph, const Ties& ties) {
  const auto& space = dofs.context().space();
  const Index n_nodes = numbering(dofs).n_nodes;
  const NodeMasters host(to_host(space, numbering(dofs).first_dofs), ties.list);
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
  return {sorter.key_offsets(n_nodes), sorter.values()};
}

}  // namespace cementite::detail
