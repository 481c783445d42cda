// Joins equal cells at each node, which takes linear time however many materials there are.

#include "cementite/fem/post/detail/material_groups.hpp"

#include <utility>

#include "cementite/fem/grid/connectivity/disjoint_sets.hpp"

namespace cementite::detail {

DeviceArray<Index> connected_groups(const GridBase& grid,
                                    const std::function<bool(Index, Index)>& same) {
  const ExecutionSpace& space = grid.context().space();
  const std::vector<Index> cells = to_host(space, grid.cells());
  // For each node, a linked list with one cell of each material around it.
  struct Seen {
    Index cell;
    Index next;
  };
  std::vector<Seen> seen;
  std::vector<Index> heads(grid.n_nodes(), -1);
  DisjointSets groups(grid.n_cells());
  for (std::size_t entry = 0; entry < cells.size(); ++entry) {
    if (cells[entry] == no_node) continue;
    const auto cell = static_cast<Index>(entry / grid.nodes_per_cell());
    Index& head = heads[cells[entry]];
    Index at = head;
    while (at >= 0 && !same(seen[at].cell, cell)) at = seen[at].next;
    if (at >= 0) {
      groups.unite(seen[at].cell, cell);
    } else {
      seen.push_back({cell, head});
      head = static_cast<Index>(seen.size()) - 1;
    }
  }
  return to_device(space, "Cementite::L2Projector::groups", std::move(groups).groups());
}

}  // namespace cementite::detail
