// Splits the cells level by level. A directory, spread over the parts by root and path, tells which
// are leaves.

#include "cementite/fem/io/checkpoint/regrow.hpp"

#include <algorithm>
#include <tuple>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/adaptivity/new_cells.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

/// Making it and searching it are collective.
class LeafDirectory {
 public:
  LeafDirectory(const Communicator& ranks, const std::vector<CellHistory>& leaves) : ranks_(ranks) {
    std::vector<std::vector<CellHistory>> lists(ranks.size());
    for (const CellHistory& leaf : leaves) lists[keeper(leaf)].push_back(leaf);
    leaves_ = joined(exchange_lists(ranks, std::move(lists)));
    std::ranges::sort(leaves_, {}, place);
  }

  /// For each query, the entry at its place, or one of level -1.
  [[nodiscard]] std::vector<CellHistory> find(const std::vector<CellHistory>& queries) const {
    std::vector<std::vector<CellHistory>> lists(ranks_.size());
    for (const CellHistory& query : queries) lists[keeper(query)].push_back(query);
    lists = exchange_lists(ranks_, std::move(lists));
    for (auto& list : lists) {
      for (CellHistory& entry : list) {
        const auto found = std::ranges::lower_bound(leaves_, place(entry), {}, place);
        entry =
            found != leaves_.end() && found->same_place(entry) ? *found : CellHistory{.level = -1};
      }
    }
    lists = exchange_lists(ranks_, std::move(lists));
    std::vector<std::size_t> taken(ranks_.size());
    std::vector<CellHistory> answers;
    answers.reserve(queries.size());
    for (const CellHistory& query : queries)
      answers.push_back(lists[keeper(query)][taken[keeper(query)]++]);
    return answers;
  }

 private:
  static std::tuple<GlobalIndex, int, std::uint64_t, std::uint64_t> place(const CellHistory& cell) {
    return {cell.root, cell.level, cell.path[0], cell.path[1]};
  }
  [[nodiscard]] std::size_t keeper(const CellHistory& cell) const {
    return (hash64(hash64(cell.root) + cell.path[0]) >> 32U) % ranks_.size();
  }

  Communicator ranks_;
  std::vector<CellHistory> leaves_;
};

/// Gives the roots their stored refinement edges. Returns false if one has no leaf.
bool restore_roots(const GridBase& initial, const ForestView& view,
                   const std::vector<CellHistory>& leaves) {
  const Communicator& ranks = initial.context().communicator();
  const auto& space = initial.context().space();
  std::vector<CellHistory> roots;
  for (const CellHistory& leaf : leaves) {
    if (leaf.path[0] == 0 && leaf.path[1] == 0)
      roots.push_back({{}, leaf.root, leaf.root_marking, leaf.root_marking});
  }
  roots = LeafDirectory(ranks, roots).find(to_host(space, view.forest.cells));
  if (on_any_rank(ranks, std::ranges::count(roots, -1, &CellHistory::level) > 0)) return false;
  copy_array(space, view.forest.cells, to_device(space, "Cementite::regrow", roots));
  return true;
}

/// Marks the owned cells of one level that are not leaves.
CellData<Mark> mark_inner_cells(const GridBase& grid, const ForestView& view,
                                const LeafDirectory& directory, int level) {
  const auto& space = grid.context().space();
  const char* label = "Cementite::regrow";
  const auto histories = view.forest.cells;
  const auto on_level = allocate_filled<Index>(space, label, GlobalIndex{grid.n_owned_cells()} + 1);
  for_each(
      space, label, grid.n_owned_cells(),
      KOKKOS_LAMBDA(Index cell) { on_level(cell) = histories(cell).level == level ? 1 : 0; });
  const auto cells = list_marked(space, on_level);
  const auto found = to_device(
      space, label, directory.find(to_host(space, take_rows(space, histories, 1, cells))));
  CellData<Mark> marks(grid);
  Mark* values = marks.view().values;
  for_each(
      space, label, static_cast<GlobalIndex>(cells.size()), KOKKOS_LAMBDA(Index k) {
        if (found(k).level < 0) values[cells(k)] = Mark::refine;
      });
  return marks;
}

}  // namespace

std::vector<CellHistory> owned_leaves(const GridBase& grid) {
  if (grid.state().labels->forest_lost) {
    throw InputError(
        "the grid cannot be grown again from an initial one, since refine, with_geometry, embed or "
        "transform_coordinates changed it after it was adapted; call those before adapt");
  }
  return to_host(grid.context().space(),
                 subarray(forest_of(grid.unsplit()).forest.cells, 0, grid.n_owned_cells()));
}

std::optional<GridBase> regrow(const GridBase& initial, const std::vector<CellHistory>& leaves) {
  const Communicator& ranks = initial.context().communicator();
  const GlobalIndex n_leaves = ranks.sum(GlobalIndex{std::ssize(leaves)});
  int depth = 0;
  for (const CellHistory& leaf : leaves) depth = std::max(depth, leaf.level);
  depth = static_cast<int>(ranks.max(depth));
  // A copy, whose forest is its own.
  GridBase grid = refined(initial, 0);
  grid.state().forest.reset();
  ForestView view = forest_of(grid);
  if (view.rules.bisects && !restore_roots(grid, view, leaves)) return std::nullopt;
  const LeafDirectory directory(ranks, leaves);
  for (int level = 0; level < depth && grid.n_global_cells() <= n_leaves; ++level) {
    grid = adapt_forest(grid, view, Twins(), mark_inner_cells(grid, view, directory, level));
    view = forest_of(grid);
  }
  if (grid.n_global_cells() != n_leaves) return std::nullopt;
  grid.state().adaptation.reset();
  return grid;
}

}  // namespace cementite::detail
