#include "cementite/fem/grid/overlap/mesh_facets.hpp"

#include <algorithm>

#include "cementite/fem/grid/connectivity/cell_table.hpp"
#include "cementite/fem/grid/detail/by_kind.hpp"

namespace cementite::detail {

std::vector<SurfaceFacet> surface_facets(const MeshData& mesh, const std::vector<FacetIndex>& list,
                                         double reach) {
  if (list.empty()) return {};
  const CellTable table = cell_table(mesh);
  const std::size_t dim = mesh.dimension();
  ByKind<std::array<std::vector<int>, 6>> layouts;
  std::vector<SurfaceFacet> facets;
  facets.reserve(list.size());
  for (const FacetIndex at : list) {
    const CellKind kind = mesh.kind(at.cell);
    std::vector<int>& nodes = layouts[kind][at.facet];
    if (nodes.empty()) {
      nodes = nodes_on_facet(Basis::of(kind), reference_shape(kind.shape).facets[at.facet]);
    }
    const auto n = static_cast<int>(nodes.size());
    SurfaceFacet facet{{dim == 2 ? 2 : n == 3 || n == 6 ? 3 : 4, n}, {}, reach};
    for (int k = 0; k < n; ++k) {
      std::copy_n(&mesh.coordinates[table[at.cell][nodes[k]] * dim], dim, facet.x[k].begin());
    }
    facets.push_back(facet);
  }
  return facets;
}

}  // namespace cementite::detail
