// Compares the normals on the host, from copies of just the listed cells.

#include "cementite/fem/grid/connectivity/thin_walls.hpp"

#include <algorithm>
#include <map>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/grid/detail/triple.hpp"

namespace cementite::detail {
namespace {

/// The normals of the facets, each at all of its vertices.
std::multimap<Index, Triple> normals_at_vertices(const GridBase& grid,
                                                 const std::vector<FacetIndex>& facets) {
  const auto& space = grid.context().space();
  std::vector<Index> cells(facets.size());
  std::ranges::transform(facets, cells.begin(), &FacetIndex::cell);
  const std::size_t width = grid.nodes_per_cell();
  const std::vector<Index> rows =
      to_host(space, take_rows(space, grid.cells(), grid.nodes_per_cell(),
                               to_device(space, "Cementite::spans_a_wall", cells)));
  std::vector<Index> vertices;
  std::vector<int> sizes;
  for (std::size_t k = 0; k < facets.size(); ++k) {
    const ShapeEntity facet = reference_shape(grid.kind(cells[k]).shape).facets[facets[k].facet];
    for (int v = 0; v < facet.size; ++v) vertices.push_back(rows[k * width + facet.vertices[v]]);
    sizes.push_back(facet.size);
  }
  const std::vector<double> coordinates = grid.coordinates_of(vertices);
  const std::size_t dim = grid.dimension();
  std::multimap<Index, Triple> normals;
  std::size_t first = 0;
  for (const int size : sizes) {
    Triple x[4] = {};
    for (int v = 0; v < size; ++v) std::copy_n(&coordinates[(first + v) * dim], dim, x[v].begin());
    const Triple normal =
        unit(dim == 2 ? cross_product(difference(x[1], x[0]), {0, 0, 1})
                      : cross_product(difference(x[1], x[0]), difference(x[2], x[0])));
    for (int v = 0; v < size; ++v) normals.emplace(vertices[first++], normal);
  }
  return normals;
}

}  // namespace

bool spans_a_wall(const GridBase& grid, const DeviceArray<Index>& cells,
                  const DeviceArray<FacetIndex>& facets) {
  if (grid.dimension() > grid.cell_dimension() || grid.dimension() == 1) return false;
  const auto& space = grid.context().space();
  const auto normals_at = normals_at_vertices(grid, to_host(space, facets));
  const std::size_t width = grid.nodes_per_cell();
  const std::vector<Index> rows =
      to_host(space, take_rows(space, grid.cells(), grid.nodes_per_cell(), cells));
  for (std::size_t first = 0; first < rows.size(); first += width) {
    std::vector<Triple> normals;
    for (const Index node : std::span(rows).subspan(first, width)) {
      for (auto [at, end] = normals_at.equal_range(node); at != end; ++at)
        normals.push_back(at->second);
    }
    for (const Triple& a : normals) {
      if (std::ranges::any_of(normals, [&](const Triple& b) { return dot_product(a, b) < -0.9; }))
        return true;
    }
  }
  return false;
}

}  // namespace cementite::detail
