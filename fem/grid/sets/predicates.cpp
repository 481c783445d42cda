// Sets from predicates. The host tests the nodes, and the device finds the cells and facets whose
// nodes all pass.

#include <cstdint>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/grid/connectivity/facet_lists.hpp"
#include "cementite/fem/grid/connectivity/hanging_facets.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"
#include "cementite/fem/grid/topology.hpp"

namespace cementite {
namespace {

/// [node]: 1 if it is listed, and otherwise 0.
DeviceArray<std::uint8_t> flag_nodes(const GridBase& grid, const std::vector<Index>& nodes) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::Grid::flag_nodes";
  const auto list = detail::to_device(space, label, nodes);
  auto flags = detail::allocate_filled<std::uint8_t>(space, label, grid.n_nodes());
  detail::for_each(
      space, label, std::ssize(nodes), KOKKOS_LAMBDA(Index k) { flags(list(k)) = 1; });
  return flags;
}

std::vector<Index> cells_within(const GridBase& grid, const std::vector<Index>& nodes) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::Grid::cells_within";
  const auto inside = flag_nodes(grid, nodes);
  const GridView mesh = grid.view();
  const auto marks = detail::allocate_filled<Index>(space, label, GlobalIndex{grid.n_cells()} + 1);
  detail::for_each(
      space, label, grid.n_cells(), KOKKOS_LAMBDA(Index cell) {
        for (int n = 0; n < mesh.nodes_per_cell && mesh.nodes(cell)[n] != no_node; ++n) {
          if (inside(mesh.nodes(cell)[n]) == 0) return;
        }
        marks(cell) = 1;
      });
  return detail::to_host(space, detail::list_marked(space, marks));
}

std::vector<FacetIndex> facets_within(const GridBase& grid, const Topology& topology,
                                      const std::vector<Index>& nodes, bool boundary_only) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::Grid::facets_within";
  const auto inside = flag_nodes(grid, nodes);
  const GridView mesh = grid.view();
  const TopologyView neighbors = topology.view();
  const detail::FacetNodeMasks on_facets(space, grid.kinds());
  const auto ids = boundary_only ? DeviceArray<GlobalIndex>() : grid.state().global_cells();
  const auto masks = detail::allocate<std::uint8_t>(space, label, grid.n_cells());
  detail::for_each(
      space, label, grid.n_cells(), KOKKOS_LAMBDA(Index cell) {
        std::uint32_t passed = 0;
        for (int n = 0; n < mesh.nodes_per_cell && mesh.nodes(cell)[n] != no_node; ++n) {
          if (inside(mesh.nodes(cell)[n]) != 0) passed |= 1U << n;
        }
        unsigned mask = on_facets.covered(mesh.kind_number(cell), passed);
        for (int facet = 0; mask >> facet != 0; ++facet) {
          const Index other = neighbors.neighbor(cell, facet).cell;
          if (other != no_cell &&
              (boundary_only || !detail::lists_facet(neighbors, ids, cell, facet)))
            mask &= ~(1U << facet);
        }
        masks(cell) = static_cast<std::uint8_t>(mask);
      });
  return detail::to_host(space, detail::list_masked_facets(space, masks));
}

}  // namespace

std::vector<Index> GridBase::nodes_where(const NodeTest& test) const {
  const auto x = detail::to_host(context().space(), coordinates());
  const auto dim = static_cast<std::size_t>(dimension());
  std::vector<Index> found;
  for (Index node = 0, end = n_nodes(); node < end; ++node) {
    if (test(&x[node * dim])) found.push_back(node);
  }
  return found;
}

std::vector<Index> GridBase::cells_where(const NodeTest& test) const {
  return cells_within(*this, nodes_where(test));
}

std::vector<FacetIndex> GridBase::facets_where(const NodeTest& test, bool boundary_only) const {
  const Topology topology(*this);
  if (!boundary_only) return facets_within(*this, topology, nodes_where(test), false);
  const std::vector<Index> boundary = facet_nodes(*this, topology.boundary_facets());
  const std::vector<double> x = coordinates_of(boundary);
  std::vector<Index> passed;
  for (std::size_t k = 0; k < boundary.size(); ++k) {
    if (test(&x[k * dimension()])) passed.push_back(boundary[k]);
  }
  return facets_within(*this, topology, passed, true);
}

}  // namespace cementite
