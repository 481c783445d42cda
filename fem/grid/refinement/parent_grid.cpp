// Links the cells of a refined grid to their parents, and restores the parents' grid.

#include "cementite/fem/grid/refinement/parent_grid.hpp"

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"

namespace cementite::detail {
namespace {

// Calls `visit(place, pattern, points)` for each child, with its nodes as points of its pattern.
template <class Visit>
void for_each_place(const std::vector<CellKind>& kinds, const Visit& visit) {
  const SplitPatterns patterns = refinement_patterns(kinds);
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    for (std::size_t variant = 0; variant < patterns[kind].size(); ++variant) {
      const SplitPattern& pattern = patterns[kind][variant];
      const std::size_t number = kind * PatternTables::most_variants + variant;
      const int* points = pattern.cells.data();
      for (std::size_t child = 0; child < pattern.kinds.size(); ++child) {
        const auto size = static_cast<std::size_t>(n_nodes(pattern.kinds[child]));
        visit(number * ParentGrid::most_children + child, pattern, std::span(points, size));
        points += size;
      }
    }
  }
}

std::size_t count_places(const DeviceMesh& mesh) {
  return mesh.kinds.size() * PatternTables::most_variants * ParentGrid::most_children;
}

}  // namespace

SplitPatterns refinement_patterns(const std::vector<CellKind>& kinds) {
  SplitPatterns patterns;
  for (const CellKind kind : kinds) {
    auto& variants = patterns.emplace_back();
    for (int variant = 0; variant < (kind.shape == Shape::tetrahedron ? 3 : 1); ++variant)
      variants.push_back(refinement_pattern(kind, variant));
  }
  return patterns;
}

void ParentGrid::link(const ExecutionSpace& space, const Lineage& lineage,
                      const DeviceArray<Index>* kept) {
  const char* label = "Cementite::ParentGrid::places";
  const auto parents = cells =
      kept != nullptr ? take_rows(space, lineage.parents, 1, *kept) : lineage.parents;
  const auto size = static_cast<GlobalIndex>(cells.size());
  const auto result = places = allocate<std::uint16_t>(space, label, size);
  const Index* children = kept != nullptr ? kept->data() : nullptr;
  const std::uint8_t* numbers = lineage.pattern_numbers.data();
  const Index* first = lineage.first_children.data();
  for_each(
      space, label, size, KOKKOS_LAMBDA(Index cell) {
        const Index child = (children != nullptr ? children[cell] : cell) - first[parents(cell)];
        result(cell) = static_cast<std::uint16_t>(numbers[parents(cell)] * most_children + child);
      });
}

std::vector<double> ParentGrid::vertex_weights() const {
  std::vector<double> weights(count_places(mesh) * 64);
  for_each_place(mesh.kinds, [&](std::size_t place, const SplitPattern& pattern, auto points) {
    for (std::size_t n = 0; n < min<std::size_t>(points.size(), 8); ++n) {
      for (const auto& [vertex, weight] : pattern.points[points[n]].vertices)
        weights[(place * 8 + n) * 8 + vertex] = double{1} * weight / BasisNode::total_weight;
    }
  });
  return weights;
}

std::optional<GridBase> parent_grid(const GridBase& fine) {
  const auto parent = fine.state().parent;
  if (!parent) return std::nullopt;
  const ExecutionSpace& space = fine.context().space();
  const char* label = "Cementite::parent_grid";
  auto state = std::make_shared<GridState>(fine.context());
  state->mesh = parent->mesh;
  state->parent = parent->parent;
  state->partition = parent->partition;
  state->cell_map = parent->cell_map;
  if (!state->cell_map) state->take_partition(std::nullopt);

  // Either grid's nodes may have moved since, so each of the parents' takes its place from a child.
  const int width = fine.nodes_per_cell();
  std::vector<int> same(count_places(parent->mesh) * width, -1);  // [place][node]: the parent's
  for_each_place(parent->mesh.kinds, [&](std::size_t place, const SplitPattern& all, auto points) {
    for (std::size_t n = 0; n < points.size(); ++n) {
      if (all.points[points[n]].shape_values.empty()) same[place * width + n] = points[n];
    }
  });
  const auto table = to_device(space, label, same);
  const auto x = state->mesh.coordinates = clone(space, parent->mesh.coordinates);
  const GridView from = fine.view(), to = state->mesh.view();
  const Index* cells = parent->cells.data();
  const std::uint16_t* places = parent->places.data();
  for_each(
      space, label, GlobalIndex{fine.n_cells()} * width, KOKKOS_LAMBDA(Index k) {
        const int n = table(places[k / width] * width + k % width);
        if (n < 0) return;
        const GlobalIndex source = from.cells[k], target = to.nodes(cells[k / width])[n];
        for (int d = 0; d < to.dimension; ++d)
          x(target * to.dimension + d) = from.coordinates[source * to.dimension + d];
      });
  return GridBase(std::move(state));
}

}  // namespace cementite::detail
