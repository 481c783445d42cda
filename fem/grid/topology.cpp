// Matches facets on the device, through the vertex-to-cell incidence.

#include "cementite/fem/grid/topology.hpp"

#include <algorithm>
#include <cstdint>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/grid/connectivity/facet_lists.hpp"
#include "cementite/fem/grid/connectivity/hanging_facets.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"
#include "cementite/fem/grid/connectivity/node_cover.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"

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
      const Index other = incidence.entries(k) / n_vertices;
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

/// Joins the facets that found no equal across the hanging facets, and returns the differences of
/// level. Of several candidates the highest wins, so that the result is repeatable.
DeviceArray<std::int8_t> join_hanging_facets(const GridBase& grid,
                                             const DeviceArray<Index>& neighbors, int n_facets) {
  const auto pairs = detail::hanging_facets(grid);
  const auto size = static_cast<GlobalIndex>(pairs.size());
  if (size == 0) return {};
  const auto& space = grid.context().space();
  const char* label = "Cementite::Topology::levels";
  auto levels = detail::allocate_filled<std::int8_t>(space, label,
                                                     static_cast<GlobalIndex>(neighbors.size()));
  for (const bool join : {false, true}) {
    detail::for_each(
        space, label, size, KOKKOS_LAMBDA(Index k) {
          const Index sides[] = {pairs(k).fine * n_facets + pairs(k).fine_facet,
                                 pairs(k).coarse * n_facets + pairs(k).coarse_facet};
          for (int s = 0; s < 2; ++s) {
            if (!join && neighbors(sides[s]) == on_boundary) levels(sides[s]) = s == 0 ? -1 : 1;
            if (join && levels(sides[s]) != 0)
              Kokkos::atomic_fetch_max(&neighbors(sides[s]), sides[1 - s]);
          }
        });
  }
  return levels;
}

/// The boundary facets and, with `interior_too`, each interior facet once.
DeviceArray<FacetIndex> list_facets(const GridBase& grid, const DeviceArray<Index>& neighbors,
                                    const TopologyView& topology, int n_facets, bool interior_too) {
  const auto& space = grid.context().space();
  const auto ids = interior_too ? grid.state().global_cells() : DeviceArray<GlobalIndex>();
  const auto masks =
      detail::allocate<std::uint8_t>(space, "Cementite::Topology::masks", grid.n_cells());
  detail::for_each(
      space, "Cementite::Topology::mark_facets", grid.n_cells(), KOKKOS_LAMBDA(Index cell) {
        unsigned mask = 0;
        for (int facet = 0; facet < n_facets; ++facet) {
          const Index other = neighbors(cell * n_facets + facet);
          if (other == on_boundary ||
              (interior_too && other >= 0 && detail::lists_facet(topology, ids, cell, facet)))
            mask |= 1U << facet;
        }
        masks(cell) = static_cast<std::uint8_t>(mask);
      });
  return detail::list_masked_facets(space, masks);
}

/// The facets that a set stands for, or the reason why there are none.
struct NamedFacets {
  std::vector<FacetIndex> facets = {};
  std::string why_not = {};
};

NamedFacets look_up_facets(const GridBase& grid, const std::string& set) {
  if (grid.facet_sets().contains(set) || !grid.node_sets().contains(set)) {
    if (grid.count(grid.facet_set(set)) > 0) return {grid.facet_set(set)};
    return {.why_not = "the facet set '" + set +
                       "' is empty; if a predicate made it, give its comparisons a tolerance"};
  }
  auto covered = grid.node_cover().of(grid.node_set(set));
  if (covered.volume) {
    return {.why_not = "the node set '" + set +
                       "' fills cells, so it stands for no surface; name a facet set, or the nodes "
                       "of a surface"};
  }
  if (grid.count(covered.facets) > 0) return {std::move(covered.facets)};
  return {.why_not = "the node set '" + set +
                     "' covers no facet; name a facet set, or a set with all nodes of some facets"};
}

}  // namespace

Topology::Topology(const GridBase& grid)
    : Topology(grid, detail::vertex_incidence(grid.context().space(), grid.state().mesh)) {}

Topology::Topology(const GridBase& grid, const detail::Incidence& incidence)
    : grid_(grid), n_facets_(0) {
  const auto& space = grid_.context().space();
  std::vector<std::uint64_t> masks;
  for (const CellKind kind : grid.kinds()) {
    const ReferenceShape shape = reference_shape(kind.shape);
    n_facets_ = std::max(n_facets_, shape.n_facets);
    std::uint64_t& mask = masks.emplace_back();
    for (int facet = 0; facet < shape.n_facets; ++facet) {
      const ShapeEntity& entity = shape.facets[facet];
      for (int i = 0; i < entity.size; ++i) mask |= 1ULL << (8 * facet + entity.vertices[i]);
    }
  }
  const GlobalIndex size = GlobalIndex{grid.n_cells()} * n_facets_;
  neighbors_ = detail::allocate<Index>(space, "Cementite::Topology::neighbors", size);
  detail::for_each(space, "Cementite::Topology::find_neighbors", size,
                   FindNeighbor{grid.view(), incidence, neighbors_,
                                detail::to_device(space, "Cementite::Topology::facet_masks", masks),
                                grid.state().mesh.vertices_per_cell(), n_facets_});
  levels_ = join_hanging_facets(grid, neighbors_, n_facets_);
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
  return detail::to_host(grid_.context().space(),
                         list_facets(grid_, neighbors_, view(), n_facets_, false));
}

std::vector<FacetIndex> Topology::facet_skeleton() const {
  return detail::to_host(grid_.context().space(),
                         list_facets(grid_, neighbors_, view(), n_facets_, true));
}

std::vector<FacetIndex> named_facets(const GridBase& grid, const std::string& set) {
  NamedFacets found = look_up_facets(grid, set);
  if (!found.why_not.empty()) throw InputError(found.why_not);
  return std::move(found.facets);
}

std::optional<std::vector<FacetIndex>> find_named_facets(const GridBase& grid,
                                                         const std::string& set) {
  if (!grid.facet_sets().contains(set) && !grid.node_sets().contains(set)) return std::nullopt;
  NamedFacets found = look_up_facets(grid, set);
  if (!found.why_not.empty()) return std::nullopt;
  return std::move(found.facets);
}

void check_constrained_set(const GridBase& grid, const std::string& set) {
  if (grid.facet_sets().contains(set)) return;
  static_cast<void>(grid.node_cover().of_constrained_set(set));
}

std::vector<Index> facet_nodes(const GridBase& grid, const std::vector<FacetIndex>& facets) {
  grid.check_facets(facets);
  const auto& space = grid.context().space();
  const auto marks = detail::mark_facet_nodes(
      space, grid.state().mesh, detail::to_device(space, "Cementite::facet_nodes", facets));
  return detail::to_host(space, detail::list_marked(space, marks));
}

std::vector<Index> boundary_nodes(const GridBase& grid) {
  return facet_nodes(grid, Topology(grid).boundary_facets());
}

}  // namespace cementite
