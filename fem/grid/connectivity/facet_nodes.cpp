// Finds the nodes on each facet from the Basis of the cell's geometry.

#include "cementite/fem/grid/connectivity/facet_nodes.hpp"

#include <algorithm>

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/detail/by_kind.hpp"

namespace cementite::detail {

std::vector<std::vector<int>> local_facet_nodes(CellKind kind) {
  const ReferenceShape shape = reference_shape(kind.shape);
  const Basis& basis = Basis::of(kind);
  std::vector<std::vector<int>> nodes(shape.n_facets);
  for (int facet = 0; facet < shape.n_facets; ++facet) {
    for (int n = 0; n < basis.size(); ++n) {
      if (basis.nodes()[n].lies_on(shape.facets[facet])) nodes[facet].push_back(n);
    }
  }
  return nodes;
}

std::vector<Index> facet_nodes(const MeshData& mesh, const std::vector<FacetIndex>& facets) {
  const CellTable table = cell_table(mesh);
  ByKind<std::vector<std::vector<int>>> locals;
  std::vector<Index> nodes;
  for (const auto& [cell, facet] : facets) {
    auto& of_kind = locals[mesh.kind(cell)];
    if (of_kind.empty()) of_kind = local_facet_nodes(mesh.kind(cell));
    for (const int local : of_kind[facet]) nodes.push_back(table[cell][local]);
  }
  std::sort(nodes.begin(), nodes.end());
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

}  // namespace cementite::detail
