// Finds coincident nodes by sorting them along a line, and repeated cells by sorting hashes.

#include "cementite/fem/readers/checks/duplicates.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "cementite/fem/grid/connectivity/disjoint_sets.hpp"
#include "cementite/fem/readers/checks/facet_matching.hpp"
#include "cementite/fem/readers/checks/surface_pieces.hpp"

namespace cementite::detail {

// Sweep and prune. The sweep direction has irrational slopes, so that the nodes of a structured
// mesh have distinct projections.
std::vector<Index> coincident_nodes(const MeshData& mesh, bool between_bodies) {
  const CellTable table = cell_table(mesh);
  const std::vector<Index> bodies = between_bodies ? find_bodies(mesh) : std::vector<Index>();
  struct Node {
    double along = 0;
    double tolerance = std::numeric_limits<double>::infinity();
    Index number = 0;
    Index body = -1;  // negative if no cell uses the node
  };
  std::vector<Node> nodes(table.n_nodes);
  for (Index cell = 0; cell < table.n_cells(); ++cell) {
    const double tolerance = coincidence_tolerance(shortest_edge(mesh, cell, table[cell]),
                                                   position(mesh, table[cell][0]));
    for (const Index n : table[cell]) {
      nodes[n].tolerance = std::min(nodes[n].tolerance, tolerance);
      nodes[n].body = between_bodies ? bodies[cell] : cell;
    }
  }
  const double finest = std::ranges::min(nodes, {}, &Node::tolerance).tolerance;
  const Triple direction = unit({0.7548776662466927, 0.5698402909980532, 0.3247179572447460});
  for (Index n = 0; n < table.n_nodes; ++n) {
    nodes[n].along = dot_product(direction, position(mesh, n));
    nodes[n].number = n;
    if (nodes[n].body < 0) nodes[n].tolerance = finest;
  }
  if (between_bodies) std::erase_if(nodes, [](const Node& node) { return node.body < 0; });
  std::ranges::sort(nodes, {}, &Node::along);

  DisjointSets same(table.n_nodes);
  std::vector<bool> taken(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (taken[i]) continue;
    const Node& a = nodes[i];
    const Triple x = position(mesh, a.number);
    for (std::size_t j = i + 1; j < nodes.size() && nodes[j].along - a.along <= a.tolerance; ++j) {
      const Node& b = nodes[j];
      if (taken[j] || (between_bodies && a.body == b.body)) continue;
      if (length(difference(position(mesh, b.number), x)) > std::min(a.tolerance, b.tolerance))
        continue;
      same.unite(a.number, b.number);
      taken[j] = true;
    }
  }
  return std::move(same).groups();
}

// A cell's hash is a sum over its nodes, and so does not depend on their order.
std::vector<Index> repeated_cells(const MeshData& mesh) {
  const CellTable table = cell_table(mesh);
  std::vector<std::pair<std::uint64_t, Index>> hashes(table.n_cells());
  for (Index cell = 0; cell < table.n_cells(); ++cell) {
    hashes[cell].second = cell;
    for (const std::uint64_t node : table[cell]) {
      const std::uint64_t spread = (node + 1) * 0x9E3779B97F4A7C15;
      hashes[cell].first += (spread ^ spread >> 29) * spread;
    }
  }
  std::ranges::sort(hashes);
  std::vector<Index> first(table.n_cells());
  std::iota(first.begin(), first.end(), 0);
  for (std::size_t k = 1; k < hashes.size(); ++k) {
    const Index earlier = hashes[k - 1].second;
    const Index cell = hashes[k].second;
    if (hashes[k - 1].first == hashes[k].first && mesh.kind(earlier) == mesh.kind(cell) &&
        std::ranges::is_permutation(table[earlier], table[cell])) {
      first[cell] = first[earlier];
    }
  }
  return first;
}

}  // namespace cementite::detail
