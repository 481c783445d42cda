// Matches facets on the device, through the node-to-cell incidence.

#include "cementite/fem/grid/topology.hpp"

#include <algorithm>
#include <cstdint>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/grid/connectivity/facet_nodes.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"
#include "cementite/fem/grid/connectivity/node_cover.hpp"

namespace cementite {
namespace {

constexpr Index on_boundary = -1;
constexpr Index no_facet = -2;

/// For the entry `cell * n_facets + facet`, searches the cells around one of the facet's vertices
/// for a facet with the same vertices.
struct FindNeighbor {
  GridView grid;
  detail::Incidence incidence;
  DeviceArray<Index> neighbors;
  DeviceArray<std::uint64_t> facet_masks;  ///< [kind]: byte f is the mask_of facet f
  int n_vertices;                          ///< the most that a cell has
  int n_facets;

  /// Bit v is set if the facet has vertex v.
  KOKKOS_FUNCTION unsigned mask_of(Index cell, int facet) const {
    return static_cast<unsigned>(facet_masks(grid.kind_number(cell)) >> 8 * facet & 0xFF);
  }

  KOKKOS_FUNCTION void operator()(GlobalIndex entry) const {
    const Index cell = static_cast<Index>(entry) / n_facets;
    const unsigned mask = mask_of(cell, static_cast<Index>(entry) % n_facets);
    // Searching at the vertex with the fewest cells avoids quadratic work where many cells meet.
    Index begin = 0;
    Index end = 0;
    for (int v = 0; v < n_vertices; ++v) {
      if ((mask >> v & 1U) == 0) continue;
      const Index node = grid.nodes(cell)[v];
      const Index first = incidence.offsets(node);
      const Index last = incidence.offsets(node + 1);
      if (begin == end || last - first < end - begin) {
        begin = first;
        end = last;
      }
    }
    Index found = mask == 0 ? Index{no_facet} : Index{on_boundary};
    for (Index k = begin; k < end && found < 0; ++k) {
      const Index other = incidence.entries(k) / grid.nodes_per_cell;
      if (other == cell) continue;
      const unsigned shared = shared_vertices(cell, mask, other);
      for (int facet = 0; facet < n_facets && shared != 0; ++facet) {
        if (mask_of(other, facet) == shared) found = other * n_facets + facet;
      }
    }
    neighbors(entry) = found;
  }

  /// Translates a mask of `cell`'s vertices to `other`'s local numbers; 0 if `other` lacks one.
  KOKKOS_FUNCTION unsigned shared_vertices(Index cell, unsigned mask, Index other) const {
    unsigned shared = 0;
    for (int v = 0; v < n_vertices; ++v) {
      if ((mask >> v & 1U) == 0) continue;
      const Index node = grid.nodes(cell)[v];
      unsigned matches = 0;
      for (int w = 0; w < n_vertices; ++w) {
        if (grid.nodes(other)[w] == node) matches |= 1U << w;
      }
      if (matches == 0) return 0;
      shared |= matches;
    }
    return shared;
  }
};

/// The boundary facets and, with `interior_too`, each interior facet from its lowest-numbered cell.
std::vector<FacetIndex> list_facets(const ExecutionSpace& space,
                                    const DeviceArray<Index>& neighbors, int n_facets,
                                    bool interior_too) {
  const auto size = static_cast<GlobalIndex>(neighbors.size());
  const auto offsets = detail::allocate<Index>(space, "Cementite::Topology::offsets", size + 1);
  detail::for_each(
      space, "Cementite::Topology::mark_facets", size + 1, KOKKOS_LAMBDA(GlobalIndex entry) {
        const Index other = entry < size ? neighbors(entry) : Index{no_facet};
        offsets(entry) = other == on_boundary || (interior_too && other > entry) ? 1 : 0;
      });
  const auto facets = detail::allocate<FacetIndex>(space, "Cementite::Topology::facets",
                                                   detail::exclusive_scan(space, offsets));
  detail::for_each(
      space, "Cementite::Topology::list_facets", size, KOKKOS_LAMBDA(GlobalIndex entry) {
        if (offsets(entry) == offsets(entry + 1)) return;
        facets(offsets(entry)) = {static_cast<Index>(entry / n_facets),
                                  static_cast<int>(entry % n_facets)};
      });
  return detail::to_host(space, facets);
}

}  // namespace

Topology::Topology(const GridBase& grid) : grid_(grid), n_facets_(0) {
  const auto& space = grid_.context().space();
  std::vector<std::uint64_t> masks;
  int n_vertices = 0;
  for (const CellKind kind : grid.kinds()) {
    const ReferenceShape shape = reference_shape(kind.shape);
    n_facets_ = std::max(n_facets_, shape.n_facets);
    n_vertices = std::max(n_vertices, shape.n_vertices);
    std::uint64_t& mask = masks.emplace_back();
    for (int facet = 0; facet < shape.n_facets; ++facet) {
      const ShapeEntity& entity = shape.facets[facet];
      for (int i = 0; i < entity.size; ++i) mask |= 1ULL << (8 * facet + entity.vertices[i]);
    }
  }
  const GlobalIndex size = GlobalIndex{grid.n_cells()} * n_facets_;
  neighbors_ = detail::allocate<Index>(space, "Cementite::Topology::neighbors", size);
  detail::for_each(
      space, "Cementite::Topology::find_neighbors", size,
      FindNeighbor{grid.view(), detail::make_incidence(space, grid.cells(), grid.n_nodes()),
                   neighbors_, detail::to_device(space, "Cementite::Topology::facet_masks", masks),
                   n_vertices, n_facets_});
}

std::vector<FacetIndex> Topology::to_host() const {
  const auto packed = detail::to_host(grid_.context().space(), neighbors_);
  const TopologyView host(packed.data(), n_facets_);
  std::vector<FacetIndex> neighbors(packed.size());
  for (Index entry = 0; entry < std::ssize(packed); ++entry) {
    neighbors[entry] = host.neighbor(entry / n_facets_, entry % n_facets_);
  }
  return neighbors;
}

std::vector<FacetIndex> Topology::boundary_facets() const {
  return list_facets(grid_.context().space(), neighbors_, n_facets_, false);
}

std::vector<FacetIndex> Topology::facet_skeleton() const {
  if (grid_.local_partition() == nullptr)
    return list_facets(grid_.context().space(), neighbors_, n_facets_, true);
  // Cells are compared by their global numbers, so that all parts choose the same side.
  std::vector<FacetIndex> facets = boundary_facets();
  const std::vector<FacetIndex> beyond = to_host();
  for (Index entry = 0; entry < std::ssize(beyond); ++entry) {
    const Index cell = entry / n_facets_;
    if (beyond[entry].cell == no_cell ||
        grid_.global_cell(beyond[entry].cell) < grid_.global_cell(cell))
      continue;
    facets.push_back({cell, entry % n_facets_});
  }
  std::sort(facets.begin(), facets.end());
  return facets;
}

std::vector<FacetIndex> named_facets(const GridBase& grid, const std::string& set) {
  if (grid.facet_sets().contains(set) || !grid.node_sets().contains(set)) {
    if (grid.count(grid.facet_set(set)) > 0) return grid.facet_set(set);
    throw InputError("the facet set '" + set +
                     "' is empty; if a predicate made it, give its comparisons a tolerance");
  }
  const auto covered = grid.node_cover().of(grid.node_set(set));
  if (covered.volume) {
    throw InputError("the node set '" + set +
                     "' fills cells, so it stands for no surface; name a facet set, or the nodes "
                     "of a surface");
  }
  if (grid.count(covered.facets) > 0) return covered.facets;
  throw InputError("the node set '" + set +
                   "' covers no facet; name a facet set, or a set with all nodes of some facets");
}

void check_constrained_set(const GridBase& grid, const std::string& set) {
  if (grid.facet_sets().contains(set)) return;
  static_cast<void>(grid.node_cover().of_constrained_set(set));
}

std::vector<Index> facet_nodes(const GridBase& grid, const std::vector<FacetIndex>& facets) {
  grid.check_facets(facets);
  return detail::facet_nodes(grid.to_host(), facets);
}

std::vector<Index> boundary_nodes(const GridBase& grid) {
  return facet_nodes(grid, Topology(grid).boundary_facets());
}

}  // namespace cementite
