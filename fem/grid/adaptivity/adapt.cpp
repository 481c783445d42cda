// One step of adaptivity: decide on the old grid, build the new cells, and make them a grid.

#include "cementite/fem/grid/adapt.hpp"

#include <algorithm>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/adaptivity/new_cells.hpp"
#include "cementite/fem/grid/adaptivity/redistribute.hpp"

namespace cementite {
namespace detail {
namespace {

/// Tetrahedra come and go with the children of pyramids, and a grid lists only the kinds that
/// occur.
void drop_unused_kinds(const ExecutionSpace& space, DeviceMesh& mesh) {
  if (std::ranges::none_of(mesh.kinds, [](CellKind kind) { return kind.shape == Shape::pyramid; }))
    return;
  const char* label = "Cementite::adapt::kinds";
  const auto numbers = mesh.kind_numbers;
  const auto used = allocate_filled<Index>(space, label, std::ssize(mesh.kinds) + 1);
  for_each(
      space, label, mesh.n_cells(), KOKKOS_LAMBDA(Index cell) { used(numbers(cell)) = 1; });
  std::vector<CellKind> kinds;
  for (const Index number : to_host(space, list_marked(space, used)))
    kinds.push_back(mesh.kinds[number]);
  if (kinds.empty() || kinds.size() == mesh.kinds.size()) return;
  for_each(
      space, label, mesh.n_cells(), KOKKOS_LAMBDA(Index cell) {
        numbers(cell) = static_cast<std::uint8_t>(used(numbers(cell)));
      });
  // No tetrahedron has more nodes than its pyramid, so the rows keep their width.
  mesh.kinds = kinds;
  if (mesh.kinds.size() == 1) mesh.kind_numbers = {};
}

GridBase whole_grid(const GridBase& grid, const NewCells& made, LabelledMesh& labelled,
                    const Descents& descents) {
  drop_unused_kinds(grid.context().space(), labelled.mesh);
  auto state = derived_state(grid, labelled);
  state->take_partition(std::nullopt);
  inherit_history(*state, grid, std::make_shared<const Forest>(made.forest));
  state->adaptation = std::make_shared<const Adaptation>(Adaptation{
      grid.state().weak_from_this(), grid.cell_map(), made.offsets, made.links, descents});
  return GridBase(std::move(state));
}

TravellingCells download_cells(const GridBase& grid, const NewCells& made,
                               const LabelledMesh& labelled) {
  const auto& space = grid.context().space();
  TravellingCells cells{{GridBase(derived_state(grid, labelled)).to_host()},
                        to_host(space, made.forest.names),
                        to_host(space, made.forest.cells),
                        to_host(space, made.offsets)};
  for (const CellLink& link : to_host(space, made.links))
    cells.links.push_back({grid.cell_map().global(link.source), link.descent});
  const std::vector<Index> first_cells = to_host(space, made.first_cells);
  std::vector<Index> gained(grid.n_owned_cells());
  for (std::size_t cell = 0; cell < gained.size(); ++cell)
    gained[cell] = first_cells[cell + 1] - first_cells[cell] - 1;
  const LocalPartition& partition = *grid.local_partition();
  const std::vector<GlobalIndex> shifts =
      sum_over_earlier_cells(grid.context().communicator(), partition, gained);
  for (std::size_t cell = 0; cell < gained.size(); ++cell) {
    for (Index k = 0; k <= gained[cell]; ++k)
      cells.part.partition.ids.push_back(partition.ids[cell] + shifts[cell] + k);
  }
  return cells;
}

Adaptation upload_links(const GridBase& grid, const TravellingCells& cells,
                        const Descents& descents) {
  const IndexMap& old = grid.cell_map();
  std::vector<GlobalIndex> ghosts;
  for (const TravellingCells::Link& link : cells.links) {
    if (!old.owns(link.source)) ghosts.push_back(link.source);
  }
  std::ranges::sort(ghosts);
  ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
  std::vector<CellLink> links;
  links.reserve(cells.links.size());
  for (const auto& [source, descent] : cells.links) {
    const GlobalIndex entry =
        old.owns(source)
            ? source - old.first_owned()
            : old.n_owned() + (std::ranges::lower_bound(ghosts, source) - ghosts.begin());
    links.push_back({static_cast<Index>(entry), static_cast<Descent>(descent)});
  }
  const auto& space = grid.context().space();
  const char* label = "Cementite::Adaptation";
  return {grid.state().weak_from_this(), IndexMap(grid.context(), old.n_owned(), std::move(ghosts)),
          to_device(space, label, cells.offsets), to_device(space, label, links), descents};
}

GridBase partitioned_grid(const GridBase& grid, const NewCells& made, const LabelledMesh& labelled,
                          const SplitRules& rules) {
  const Context& context = grid.context();
  TravellingCells cells = redistribute(context.communicator(), download_cells(grid, made, labelled),
                                       !rules.bisects && !rules.only_boxes);
  GridBase result(context, std::move(cells.part));
  GridState& state = result.state();
  const char* label = "Cementite::Forest";
  inherit_history(
      state, grid,
      std::make_shared<const Forest>(Forest{to_device(context.space(), label, cells.histories),
                                            to_device(context.space(), label, cells.names)}));
  state.adaptation = std::make_shared<const Adaptation>(upload_links(grid, cells, rules.descents));
  return result;
}

}  // namespace

GridBase adapt_forest(const GridBase& grid, const ForestView& view, const Twins& twins,
                      const CellData<Mark>& marks) {
  const auto& space = grid.context().space();
  LabelledMesh labelled = labelled_mesh(grid);
  const BoundarySets boundary = find_boundary_sets(grid);
  CellChanges changes{Families(grid, view), close_refinement(grid, view, twins, marks.view()), {}};
  changes.merged =
      choose_merges(grid, changes.families, twins, marks.view(), changes.trees, labelled, boundary);
  const bool whole = grid.local_partition() == nullptr;
  NewCells made;
  agree_on_errors(grid.context().communicator(), [&] {
    made = make_new_cells(grid, changes);
    inherit_labels(space, changes, made, labelled, boundary);
    if (!whole || changes.merged.size() == 0) return;
    made.forest.names = take_rows(space, made.forest.names, 1,
                                  drop_abandoned_nodes(space, labelled, grid.state().mesh));
  });
  GridBase result = whole ? whole_grid(grid, made, labelled, view.rules.descents)
                          : partitioned_grid(grid, made, labelled, view.rules);
  result.state().has_hanging_nodes = !view.rules.bisects && has_uneven_levels(result);
  return result;
}

GridBase adapted(const GridBase& grid, const CellData<Mark>& marks) {
  if (!(grid.unsplit() == grid)) {
    throw InputError(
        "the grid has copies of nodes between materials; adapt the grid from which it was made");
  }
  if (!(marks.grid().unsplit() == grid)) {
    throw InputError("the marks belong to another grid; make them for the grid that is adapted");
  }
  const ForestView view = forest_of(grid);
  const Twins twins(grid, view.forest);
  if (view.rules.bisects && !grid.state().forest) choose_refinement_edges(grid, view, twins);
  return adapt_forest(grid, view, twins, marks);
}

}  // namespace detail

CellData<int> refinement_levels(const GridBase& grid) {
  CellData<int> levels(grid);
  const auto& forest = grid.unsplit().state().forest;
  if (!forest) return levels;
  int* values = levels.view().values;
  const auto cells = forest->cells;
  detail::for_each(
      grid.context().space(), "Cementite::refinement_levels", grid.n_cells(),
      KOKKOS_LAMBDA(Index cell) { values[cell] = cells(cell).level; });
  return levels;
}

bool has_hanging_nodes(const GridBase& grid) { return grid.state().has_hanging_nodes; }

}  // namespace cementite
