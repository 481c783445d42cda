// Both closures are fixed-point iterations. In each round, the cells whose trees have grown post
// their new splits, their neighbours follow, and a halo exchange updates the ghosts' trees.

#include "cementite/fem/grid/adaptivity/closure.hpp"

#include "cementite/core/error.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

/// A strict order on the edges that is the same in all cells. Lengths within 0.03% count as equal,
/// so that rounding does not tell the two sides of a periodic pair apart.
struct EdgeRank {
  double length = 0, direction = 0;

  KOKKOS_FUNCTION bool operator<(const EdgeRank& other) const {
    return length != other.length ? length < other.length : direction < other.direction;
  }
};

KOKKOS_INLINE_FUNCTION EdgeRank rank_edge(const GridView& grid, const Twins& twins, Index a,
                                          Index b) {
  Vec<3> along{};
  for (int d = 0; d < grid.dimension; ++d) {
    along[d] = grid.coordinates[GlobalIndex{a} * grid.dimension + d] -
               grid.coordinates[GlobalIndex{b} * grid.dimension + d];
  }
  // An edge on a mirror ranks as its image.
  for (int side = 0; side < twins.n_sides; side += 2) {
    if (twins.of_side(side)[a].empty() || twins.of_side(side)[b].empty()) continue;
    Vec<3> turned{};
    for (int k = 0; k < 9; ++k) turned[k / 3] += twins.matrices(side / 2 * 9 + k) * along[k % 3];
    along = turned;
  }
  const double squared = dot(along, along);
  const double slope = along[0] + 0.5772156649 * along[1] + 0.3183098862 * along[2];
  return {::floor(1477 * ::log(squared) + 0.37), slope * slope / squared};
}

KOKKOS_INLINE_FUNCTION SimplexMarking mark_longest_edges(const GridView& grid, const Twins& twins,
                                                         Index cell, int n_vertices) {
  // Entry v describes the face opposite vertex v, and entry 4 the cell.
  EdgeRank best[5];
  int ends[5] = {-1, -1, -1, -1, -1};
  for (int a = 0; a < n_vertices; ++a) {
    for (int b = a + 1; b < n_vertices; ++b) {
      const EdgeRank rank = rank_edge(grid, twins, grid.nodes(cell)[a], grid.nodes(cell)[b]);
      for (int v = 0; v < 5; ++v) {
        if (v == a || v == b || (ends[v] >= 0 && !(best[v] < rank))) continue;
        best[v] = rank;
        ends[v] = 4 * a + b;
      }
    }
  }
  int peaks = 0;
  for (int v = 0; n_vertices == 4 && v < 4; ++v)
    peaks |= (6 - v - ends[v] / 4 - ends[v] % 4) << 2 * v;
  return SimplexMarking::of(ends[4] / 4, ends[4] % 4, peaks, false);
}

/// The cells whose trees differ from `posted`.
DeviceArray<Index> grown_cells(const ExecutionSpace& space, const DeviceArray<SplitTree>& trees,
                               const DeviceArray<SplitTree>& posted) {
  const char* label = "Cementite::closure::grown_cells";
  const auto size = static_cast<GlobalIndex>(trees.size());
  const auto marks = allocate<Index>(space, label, size + 1);
  for_each(
      space, label, size + 1, KOKKOS_LAMBDA(Index cell) {
        marks(cell) = cell < size && trees(cell) != posted(cell) ? 1 : 0;
      });
  return list_marked(space, marks);
}

/// What a round of the closure by bisection knows.
struct SplitEdges {
  ForestView view;
  DeviceArray<SplitTree> trees;
  DeviceArray<int> stamps;  ///< [node]: the last round that split an edge which it spans
  NameTable midpoints = {};
  int round = 0;

  /// Whether a descendant has a split edge. Only edges between `suspect` vertices are looked up.
  [[nodiscard]] KOKKOS_FUNCTION bool has_split_edge(Index cell, int place, unsigned suspect) const {
    const int n_vertices = view.rules.descents.n_vertices;
    Name names[4];
    for (int v = 0; v < n_vertices; ++v) names[v] = view.forest.names(view.grid.nodes(cell)[v]);
    SimplexMarking marking = view.forest.cells(cell).marking;
    for (int depth = 5; depth >= 0; --depth) {
      if (place >> (depth + 1) == 0) continue;
      const int child = place >> depth & 1;
      const int kept = marking.end(child), fresh = marking.end(1 - child);
      names[fresh] = midpoint(names[kept], names[fresh]);
      if ((suspect >> kept & 1U) == 0) suspect &= ~(1U << fresh);
      marking = marking.child(child, n_vertices);
    }
    for (int a = 0; a < n_vertices; ++a) {
      for (int b = a + 1; b < n_vertices; ++b) {
        if ((suspect >> a & suspect >> b & 1U) != 0 &&
            midpoints.find(midpoint(names[a], names[b])) >= 0)
          return true;
      }
    }
    return false;
  }

  /// Splits the cell's descendants until none has a split edge. Returns false if the tree is full.
  [[nodiscard]] KOKKOS_FUNCTION bool grow_tree(Index cell) const {
    unsigned stamped = 0;
    for (int v = 0; v < view.rules.descents.n_vertices; ++v)
      stamped |= (stamps(view.grid.nodes(cell)[v]) == round ? 1U : 0U) << v;
    if ((stamped & (stamped - 1)) == 0) return true;
    const SplitTree before = trees(cell);
    SplitTree tree = before;
    for (int place = 1; place < 128 && (place == 1 || tree >> place / 2 != 0); ++place) {
      if (is_split(tree, place) || (place > 1 && !is_split(tree, place / 2))) continue;
      const bool seen = place == 1 || is_split(before, place / 2);
      if (!has_split_edge(cell, place, seen ? stamped : 0xFU)) continue;
      if (place >= 64) return false;
      tree |= SplitTree{1} << place;
    }
    trees(cell) = tree;
    return true;
  }
};

/// Enters the new splits of the grown cells, and stamps the vertices that span them.
void post_split_edges(const Context& context, const Twins& twins, const DeviceArray<Index>& grown,
                      const DeviceArray<SplitTree>& posted, SplitEdges& edges) {
  const auto& space = context.space();
  const char* label = "Cementite::closure::post_split_edges";
  const auto size = static_cast<GlobalIndex>(grown.size());
  const auto starts = allocate<Index>(space, label, size);
  const auto trees = edges.trees;
  for_each(
      space, label, size,
      KOKKOS_LAMBDA(Index k) { starts(k) = count_splits(trees(grown(k)) & ~posted(grown(k))); });
  const GlobalIndex count = exclusive_scan(space, starts);
  const auto names = allocate<Name>(space, label, count);
  const auto twin_names = allocate<Name>(space, label, count * twins.n_sides);
  const ForestView view = edges.view;
  const auto stamps = edges.stamps;
  const int round = ++edges.round;
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index k) {
        const Index cell = grown(k);
        const SimplexMarking marking = view.forest.cells(cell).marking;
        const SplitTree added = trees(cell) & ~posted(cell);
        GlobalIndex next = starts(k);
        for (int place = 1; place < 64 && added >> place != 0; ++place) {
          if (!is_split(added, place)) continue;
          SimplexMarking own = marking;
          const Subcell simplex = view.rules.descents.of_place(place, own);
          const std::uint64_t weights =
              (simplex.vertices[own.end(0)] + simplex.vertices[own.end(1)]) / 2;
          for (int v = 0; v < 4; ++v) {
            if ((weights >> 8 * v & 0xFFU) != 0) stamps(view.grid.nodes(cell)[v]) = round;
          }
          for (int side = 0; side < twins.n_sides; ++side)
            twin_names(next * twins.n_sides + side) = twins.at(view, side, cell, weights);
          names(next++) = view.name_at(cell, weights);
        }
        posted(cell) = trees(cell);
      });
  edges.midpoints.append(space, names);
  if (twins.n_sides == 0) return;
  edges.midpoints.append(space, share_names(context, twin_names));
  for_each(
      space, label, twins.n_nodes, KOKKOS_LAMBDA(Index node) {
        if (twins.has_twin(node)) stamps(node) = round;
      });
}

void grow_trees(const GridBase& grid, const SplitEdges& edges, const DeviceArray<Index>& full) {
  for_each(
      grid.context().space(), "Cementite::closure::grow_trees", grid.n_owned_cells(),
      KOKKOS_LAMBDA(Index cell) {
        if (!edges.grow_tree(cell)) Kokkos::atomic_fetch_max(&full(0), cell);
      });
}

/// Splits the cells that would touch one that is two levels finer, or whose twin is split.
void restore_balance(const GridBase& grid, const ForestView& view, const NameTable& split_facets,
                     const DeviceArray<int>& highest, const DeviceArray<SplitTree>& trees) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::closure::restore_balance";
  for_each(
      space, label, grid.n_owned_cells(), KOKKOS_LAMBDA(Index cell) {
        if (trees(cell) != 0) return;
        bool split = has_facet_in(view, split_facets, cell);
        for (int v = 0; v < view.kind(cell).n_vertices; ++v)
          split = split || highest(view.grid.nodes(cell)[v]) > view.level(cell) + 1;
        if (split) trees(cell) = split_once;
      });
  const auto contacts = contacts_beside_vertices(grid, view);
  for_each(
      space, label, static_cast<GlobalIndex>(contacts.size()), KOKKOS_LAMBDA(Index k) {
        if (trees(contacts(k).fine) != 0) trees(contacts(k).coarse) = split_once;
      });
}

void post_levels(const ExecutionSpace& space, const ForestView& view,
                 const DeviceArray<Index>& grown, const DeviceArray<SplitTree>& posted,
                 const DeviceArray<int>& highest) {
  for_each(
      space, "Cementite::closure::post_levels", static_cast<GlobalIndex>(grown.size()),
      KOKKOS_LAMBDA(Index k) {
        const Index cell = grown(k);
        for (int v = 0; v < view.kind(cell).n_vertices; ++v)
          Kokkos::atomic_fetch_max(&highest(view.grid.nodes(cell)[v]), view.level(cell) + 1);
        posted(cell) = split_once;
      });
}

}  // namespace

void choose_refinement_edges(const GridBase& grid, const ForestView& view, const Twins& twins) {
  const auto cells = view.forest.cells;
  for_each(
      grid.context().space(), "Cementite::choose_refinement_edges", grid.n_cells(),
      KOKKOS_LAMBDA(Index cell) {
        cells(cell).root_marking = cells(cell).marking =
            mark_longest_edges(view.grid, twins, cell, view.rules.descents.n_vertices);
      });
}

DeviceArray<SplitTree> close_refinement(const GridBase& grid, const ForestView& view,
                                        const Twins& twins, const CellDataView<const Mark>& marks) {
  const Context& context = grid.context();
  const auto& space = context.space();
  const char* label = "Cementite::closure";
  auto trees = allocate<SplitTree>(space, label, grid.n_cells());
  const Mark* wanted = marks.values;
  for_each(
      space, label, grid.n_owned_cells(),
      KOKKOS_LAMBDA(Index cell) { trees(cell) = wanted[cell] == Mark::refine ? split_once : 0; });
  const auto posted = allocate_filled<SplitTree>(space, label, grid.n_cells());
  const bool bisects = view.rules.bisects;
  SplitEdges edges{view, trees, allocate_filled<int>(space, label, bisects ? grid.n_nodes() : 0)};
  const auto highest = bisects ? DeviceArray<int>() : highest_levels(grid, view);
  const auto full = allocate_filled<Index>(space, label, 1, -1);
  while (true) {
    grid.cell_map().update_ghosts(trees);
    const auto grown = grown_cells(space, trees, posted);
    if (!on_any_rank(context.communicator(), grown.size() > 0)) break;
    if (bisects) {
      post_split_edges(context, twins, grown, posted, edges);
      grow_trees(grid, edges, full);
    } else {
      post_levels(space, view, grown, posted, highest);
      const NameTable split_facets =
          twins.n_sides > 0 ? NameTable(space, twins_of_facets(context, view, twins, grown))
                            : NameTable();
      restore_balance(grid, view, split_facets, highest, trees);
    }
  }
  agree_on_errors(context.communicator(), [&] {
    const Index cell = read(space, full, 0);
    if (cell < 0) return;
    throw InputError("bisecting " + grid.describe_cell(cell) +
                     " six times does not make it conform; periodic sides need matching facets, "
                     "and their condition has to be added before the grid is first adapted");
  });
  return trees;
}

DeviceArray<int> highest_levels_after(const GridBase& grid, const ForestView& view,
                                      const DeviceArray<SplitTree>& trees) {
  const auto& space = grid.context().space();
  auto highest = highest_levels(grid, view);
  const auto posted = allocate_filled<SplitTree>(space, "Cementite::closure", grid.n_cells());
  post_levels(space, view, grown_cells(space, trees, posted), posted, highest);
  return highest;
}

DeviceArray<HangingEntity> contacts_beside_vertices(const GridBase& grid, const ForestView& view) {
  return view.rules.only_boxes ? DeviceArray<HangingEntity>() : hanging_entities(grid);
}

}  // namespace cementite::detail
