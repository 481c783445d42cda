// Classifies a node set as a part of the boundary, an interior surface or a volume.

#include "cementite/fem/grid/connectivity/node_cover.hpp"

#include <algorithm>
#include <array>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/device/sort.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/grid/adaptivity/split_rules.hpp"
#include "cementite/fem/grid/connectivity/hanging_facets.hpp"
#include "cementite/fem/grid/connectivity/thin_walls.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"

namespace cementite::detail {
namespace {

/// Each place is a special case of those before it.
enum NodePlace : std::uint8_t {
  unknown_place,  ///< in no cell, or hanging
  in_a_cell,
  on_the_boundary,
  on_an_owned_boundary_facet
};

/// Gives the marked nodes this place, and returns their number. It overwrites the marks.
GlobalIndex place_nodes(const ExecutionSpace& space, const DeviceArray<Index>& marks,
                        const DeviceArray<std::uint8_t>& places, std::uint8_t place) {
  for_each(
      space, "Cementite::NodeCover::place_nodes", static_cast<GlobalIndex>(places.size()),
      KOKKOS_LAMBDA(Index node) {
        if (marks(node) != 0) places(node) = place;
      });
  return exclusive_scan(space, marks);
}

/// A hanging node may lie on an edge of the boundary and yet on no boundary facet, so it cannot
/// show that a set reaches into the body. This unmarks those that `boundary` does not mark.
void unmark_hanging_nodes(const GridBase& grid, const DeviceArray<Index>& boundary,
                          const DeviceArray<Index>& marks) {
  const auto entities = hanging_entities(grid);
  if (entities.size() == 0) return;
  const GridView view = grid.view();
  const auto kinds = SplitRules(grid).kinds;
  for_each(
      grid.context().space(), "Cementite::NodeCover::hanging_nodes",
      static_cast<GlobalIndex>(entities.size()), KOKKOS_LAMBDA(Index k) {
        const HangingEntity& entity = entities(k);
        const KindTable& kind = kinds(view.kind_number(entity.fine));
        unsigned vertices = 0;
        for (int v = 0; v < kind.n_vertices; ++v) vertices |= (entity.means[v] != 0 ? 1U : 0U) << v;
        for (int n = 0; n < kind.n_nodes; ++n) {
          const Index node = view.nodes(entity.fine)[n];
          const bool shared = n < kind.n_vertices && (entity.means[n] & (entity.means[n] - 1)) == 0;
          if (!shared && (support_of(kind.nodes[n]) & ~vertices) == 0 && boundary(node) == 0)
            marks(node) = 0;
        }
      });
}

/// Marks the nodes that only ghost cells have. Among those, a coarse facet may hide that the part's
/// cells end, if some of its fine neighbours are held.
void mark_nodes_beyond_owned_cells(const GridBase& grid, const DeviceArray<Index>& marks) {
  const auto& space = grid.context().space();
  const auto lowest = lowest_cells(space, grid.state().mesh);
  const Index n_owned = grid.n_owned_cells();
  for_each(
      space, "Cementite::NodeCover::ghost_nodes", grid.n_nodes(), KOKKOS_LAMBDA(Index node) {
        if (lowest(node) >= n_owned) marks(node) = 1;
      });
}

/// One node set in its grid, for kernels. A node's stamp is below `member` if it is not in the set.
struct StampedSet {
  GridView grid;
  FacetNodeMasks on_facets;
  DeviceArray<Index> stamps;
  Index member;

  static constexpr int n_stamps = 3;
  [[nodiscard]] KOKKOS_FUNCTION Index on_outer_facet() const { return member + 1; }
  [[nodiscard]] KOKKOS_FUNCTION Index in_filled_cell() const { return member + 2; }

  /// The mask of a cell's nodes whose stamp is at least `least`.
  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t stamped(Index cell, Index least) const {
    std::uint32_t mask = 0;
    for (int n = 0; n < grid.nodes_per_cell && grid.nodes(cell)[n] != no_node; ++n) {
      if (stamps(grid.nodes(cell)[n]) >= least) mask |= 1U << n;
    }
    return mask;
  }

  KOKKOS_FUNCTION void stamp(Index cell, std::uint32_t nodes, Index value) const {
    for (int n = 0; nodes >> n != 0; ++n) {
      if ((nodes >> n & 1U) != 0) stamps(grid.nodes(cell)[n]) = value;
    }
  }

  /// The mask of a cell's nodes on the facets of a mask.
  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t nodes_on(Index cell, unsigned facets) const {
    std::uint32_t mask = 0;
    for (int facet = 0; facets >> facet != 0; ++facet) {
      if ((facets >> facet & 1U) != 0) mask |= on_facets.of(grid.kind_number(cell), facet);
    }
    return mask;
  }

  /// Whether the cell has a covered facet, and `vertex` is the first of its vertices in the set.
  [[nodiscard]] KOKKOS_FUNCTION bool reports(Index cell, int vertex) const {
    for (int v = 0; v < vertex; ++v) {
      if (stamps(grid.nodes(cell)[v]) >= member) return false;
    }
    return on_facets.covered(grid.kind_number(cell), stamped(cell, member)) != 0;
  }
};

/// Stamps the members, and returns the cells that have a covered facet, ascending.
DeviceArray<Index> cells_with_covered_facets(const GridBase& grid, const Incidence& incidence,
                                             const StampedSet& set,
                                             const DeviceArray<Index>& nodes) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::NodeCover::find_cells";
  const auto size = static_cast<GlobalIndex>(nodes.size());
  const int width = grid.state().mesh.vertices_per_cell();
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) { set.stamps(nodes(k)) = set.member; });
  const auto starts = allocate<Index>(space, label, size);
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        Index count = 0;
        for (Index i = incidence.offsets(nodes(k)); i < incidence.offsets(nodes(k) + 1); ++i)
          count += set.reports(incidence.entries(i) / width, incidence.entries(i) % width) ? 1 : 0;
        starts(k) = count;
      });
  const auto n_cells = static_cast<Index>(exclusive_scan(space, starts));
  if (n_cells == 0) return {};
  PairSorter sorter(space, n_cells);
  const auto keys = sorter.keys();
  const auto cells = sorter.values();
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        Index next = starts(k);
        for (Index i = incidence.offsets(nodes(k)); i < incidence.offsets(nodes(k) + 1); ++i) {
          const Index cell = incidence.entries(i) / width;
          if (!set.reports(cell, incidence.entries(i) % width)) continue;
          keys(next) = cell;
          cells(next++) = cell;
        }
      });
  sorter.sort(GlobalIndex{grid.n_cells()} + 1);
  return sorter.values();
}

/// What a set covers of some cells.
struct CoveredCells {
  DeviceArray<Index> cells;
  DeviceArray<std::uint8_t> outer;   ///< [listed cell]: the mask of its covered boundary facets
  DeviceArray<std::uint8_t> facets;  ///< the same with the interior ones that are listed from it
  DeviceArray<Index> filled;         ///< the owned cells all of whose nodes are in the set
};

CoveredCells cover_cells(const GridBase& grid, const TopologyView& topology,
                         const DeviceArray<GlobalIndex>& ids, const StampedSet& set,
                         const DeviceArray<Index>& cells) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::NodeCover::cover_cells";
  const auto size = static_cast<GlobalIndex>(cells.size());
  const Index n_owned = grid.n_owned_cells();
  const auto outer = allocate<std::uint8_t>(space, label, size);
  const auto facets = allocate<std::uint8_t>(space, label, size);
  const auto filled = allocate_filled<Index>(space, label, size + 1);
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        const Index cell = cells(k);
        const std::uint32_t members = set.stamped(cell, set.member);
        const unsigned covered = set.on_facets.covered(set.grid.kind_number(cell), members);
        unsigned on_boundary = 0;
        unsigned inside = 0;
        for (int facet = 0; covered >> facet != 0; ++facet) {
          const Index other = topology.neighbor(cell, facet).cell;
          if (other == no_cell) {
            on_boundary |= covered & 1U << facet;
          } else if (lists_facet(topology, ids, cell, facet)) {
            inside |= covered & 1U << facet;
          }
        }
        outer(k) = static_cast<std::uint8_t>(on_boundary);
        facets(k) = static_cast<std::uint8_t>(on_boundary | inside);
        filled(k) = cell < n_owned && members == set.stamped(cell, 0) ? 1 : 0;
      });
  return {cells, outer, facets, take_rows(space, cells, 1, list_marked(space, filled))};
}

/// A cross-section of a body that is one cell thick also has only boundary nodes. Unlike an
/// interior facet that merely joins two covered pieces of the boundary, it has a node on no covered
/// boundary facet.
bool has_cross_section(const GridBase& grid, const StampedSet& set, const CoveredCells& covered,
                       const DeviceArray<std::uint8_t>& places) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::NodeCover::cross_section";
  const auto size = static_cast<GlobalIndex>(covered.cells.size());
  const Index n_owned = grid.n_owned_cells();
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        set.stamp(covered.cells(k), set.nodes_on(covered.cells(k), covered.outer(k)),
                  set.on_outer_facet());
      });
  const auto found = allocate_filled<Index>(space, label, 1);
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        const Index cell = covered.cells(k);
        const std::uint32_t inner =
            set.nodes_on(cell, covered.facets(k)) & ~set.stamped(cell, set.on_outer_facet());
        for (int n = 0; cell < n_owned && inner >> n != 0; ++n) {
          if ((inner >> n & 1U) != 0 && places(set.grid.nodes(cell)[n]) != unknown_place)
            found(0) = 1;
        }
      });
  return read(space, found, 0) != 0;
}

/// The covered boundary facets of the cells that touch a filled one.
DeviceArray<FacetIndex> outer_facets_near_filled(const ExecutionSpace& space, const StampedSet& set,
                                                 const CoveredCells& covered) {
  const char* label = "Cementite::NodeCover::near_filled";
  for_each(
      space, label, static_cast<GlobalIndex>(covered.filled.size()), KOKKOS_LAMBDA(Index k) {
        set.stamp(covered.filled(k), set.stamped(covered.filled(k), 0), set.in_filled_cell());
      });
  const auto masks = clone(space, covered.outer);
  for_each(
      space, label, static_cast<GlobalIndex>(masks.size()), KOKKOS_LAMBDA(Index k) {
        if (set.stamped(covered.cells(k), set.in_filled_cell()) == 0) masks(k) = 0;
      });
  return list_masked_facets(space, masks, covered.cells);
}

}  // namespace

NodeCover::NodeCover(const GridBase& grid)
    : grid_(grid),
      incidence_(vertex_incidence(grid.context().space(), grid.state().mesh)),
      topology_(grid, incidence_),
      on_facets_(grid.context().space(), grid.kinds()),
      ids_(grid.state().global_cells()) {
  const auto& space = grid.context().space();
  const DeviceMesh& mesh = grid.state().mesh;
  const char* label = "Cementite::NodeCover";
  const std::vector<FacetIndex> boundary = topology_.boundary_facets();
  const GlobalIndex n_owned =
      std::ranges::lower_bound(boundary, grid.n_owned_cells(), {}, &FacetIndex::cell) -
      boundary.begin();
  boundary_facets_ = to_device(space, label, boundary);
  places_ = allocate_filled<std::uint8_t>(space, label, grid.n_nodes(), unknown_place);
  stamps_ = allocate_filled<Index>(space, label, grid.n_nodes());
  const auto used = allocate_filled<Index>(space, label, grid.n_nodes());
  mark_used_nodes(space, mesh, used, 1);
  const auto outer = mark_facet_nodes(space, mesh, boundary_facets_);
  if (grid.state().has_hanging_nodes && grid.local_partition() != nullptr)
    mark_nodes_beyond_owned_cells(grid, outer);
  unmark_hanging_nodes(grid, outer, used);
  n_used_nodes_ = place_nodes(space, used, places_, in_a_cell);
  place_nodes(space, outer, places_, on_the_boundary);
  n_owned_boundary_nodes_ =
      place_nodes(space, mark_facet_nodes(space, mesh, subarray(boundary_facets_, 0, n_owned)),
                  places_, on_an_owned_boundary_facet);
}

// Each part collects its findings, and their sums decide. Findings about cells come from owned
// cells only, because the outermost ghost cells see a boundary where there is none.
NodeCover::Covered NodeCover::of(const std::vector<Index>& nodes) {
  const auto& space = grid_.context().space();
  const auto list = to_device(space, "Cementite::NodeCover::nodes", nodes);
  std::array<GlobalIndex, 4> by_place{};
  for (const std::uint8_t place : to_host(space, take_rows(space, places_, 1, list)))
    ++by_place[place];
  const StampedSet set{grid_.view(), on_facets_, stamps_, last_stamp_ + 1};
  last_stamp_ += StampedSet::n_stamps;
  const CoveredCells covered = cover_cells(grid_, topology_.view(), ids_, set,
                                           cells_with_covered_facets(grid_, incidence_, set, list));

  enum Finding { inside, whole_cell, wall, omits_node, omits_boundary_node, n_findings };
  std::array<double, n_findings> found{};
  const bool has_inner_node = by_place[in_a_cell] > 0;
  found[inside] = has_inner_node || has_cross_section(grid_, set, covered, places_) ? 1 : 0;
  found[whole_cell] = static_cast<double>(covered.filled.size());
  if (found[whole_cell] > 0 && found[inside] == 0)
    found[wall] =
        spans_a_wall(grid_, covered.filled, outer_facets_near_filled(space, set, covered)) ? 1 : 0;
  found[omits_node] = std::ssize(nodes) - by_place[unknown_place] < n_used_nodes_ ? 1 : 0;
  found[omits_boundary_node] =
      by_place[on_an_owned_boundary_facet] < n_owned_boundary_nodes_ ? 1 : 0;
  grid_.context().communicator().sum(found);

  const auto listed = [&](const DeviceArray<std::uint8_t>& masks) {
    return to_host(space, list_masked_facets(space, masks, covered.cells));
  };
  if (found[omits_node] == 0) return {.facets = listed(covered.outer)};
  if (found[inside] == 0) {
    return {.on_boundary = true,
            .ambiguous = found[wall] > 0 && found[omits_boundary_node] > 0,
            .facets = listed(covered.outer)};
  }
  if (found[whole_cell] > 0) return {.volume = true};
  return {.facets = listed(covered.facets)};
}

NodeCover::Covered NodeCover::of_constrained_set(const std::string& set) {
  Covered covered = of(grid_.node_set(set));
  if (!covered.ambiguous) return covered;
  throw InputError(
      "the node set '" + set +
      "' fills cells of a wall that is one cell thick, so it may stand for the wall's "
      "faces or for the cells; name a set for each face, or mesh the wall with more cells");
}

}  // namespace cementite::detail
