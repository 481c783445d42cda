// Derives the tables of `adapt` from the reference shapes and the split patterns.

#include "cementite/fem/grid/adaptivity/split_rules.hpp"

#include <algorithm>

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/adaptivity/forest.hpp"

namespace cementite::detail {
namespace {

std::uint64_t packed_weight(int vertex, int weight) {
  return static_cast<std::uint64_t>(weight * Subcell::total_weight / BasisNode::total_weight)
         << 8 * vertex;
}

std::uint64_t packed_weights(const SplitPoint& point) {
  std::uint64_t weights = 0;
  for (const auto& [vertex, weight] : point.vertices) weights |= packed_weight(vertex, weight);
  return weights;
}

KindTable describe_kind(CellKind kind) {
  const ReferenceShape shape = reference_shape(kind.shape);
  KindTable table{shape.n_vertices, n_nodes(kind), shape.n_facets};
  for (int n = 0; n < table.n_nodes; ++n) {
    for (int v = 0; v < shape.n_vertices; ++v)
      table.nodes[n] |= packed_weight(v, Basis::of(kind).nodes()[n].weights[v]);
  }
  for (int facet = 0; facet < shape.n_facets; ++facet) {
    for (int k = 0; k < shape.facets[facet].size; ++k)
      table.facets[facet] |= 1U << shape.facets[facet].vertices[k];
  }
  return table;
}

}  // namespace

std::vector<CellKind> kinds_with_children(const std::vector<CellKind>& kinds) {
  std::vector<CellKind> all = kinds;
  for (const CellKind kind : kinds) {
    if (kind.shape == Shape::pyramid) all.emplace_back(Shape::tetrahedron, kind.geometry);
  }
  return distinct_kinds(all);
}

SplitRules::SplitRules(const GridBase& grid) {
  const std::vector<CellKind> all = kinds_with_children(grid.kinds());
  const auto count = [&](std::initializer_list<Shape> shapes) {
    return std::ranges::count_if(
        all, [&](CellKind kind) { return std::ranges::count(shapes, kind.shape) > 0; });
  };
  bisects = count({Shape::line, Shape::triangle, Shape::tetrahedron}) == std::ssize(all);
  only_boxes = count({Shape::quadrilateral, Shape::hexahedron}) == std::ssize(all);
  if (!bisects) digit_bits = count({Shape::tetrahedron}) > 0 ? 5 : grid.cell_dimension();
  max_level = std::min(CellHistory::path_bits / digit_bits,
                       Name::most_halvings * (bisects ? grid.cell_dimension() : 1));

  std::vector<KindTable> tables;
  std::vector<Subcell> subcells;
  std::vector<std::uint8_t> numbers;
  for (const CellKind kind : all) {
    KindTable& table = tables.emplace_back(describe_kind(kind));
    const int n_variants = bisects ? 0 : kind.shape == Shape::tetrahedron ? 3 : 1;
    for (int variant = 0; variant < n_variants; ++variant) {
      const SplitPattern pattern = refinement_pattern(kind.shape, variant);
      table.children[variant] = {static_cast<int>(subcells.size()),
                                 static_cast<int>(pattern.kinds.size())};
      auto point = pattern.cells.begin();
      for (const CellKind child : pattern.kinds) {
        Subcell& subcell = subcells.emplace_back();
        for (int v = 0; v < n_nodes(child); ++v)
          subcell.vertices[v] = packed_weights(pattern.points[*point++]);
        numbers.push_back(static_cast<std::uint8_t>(
            std::ranges::find(all, CellKind(child.shape, kind.geometry)) - all.begin()));
      }
      for (const SplitPoint& middle : pattern.points) {
        if (variant == 0 && middle.on_cell_boundary && middle.vertices.size() > 1)
          table.middles[table.n_middles++] = packed_weights(middle);
      }
    }
  }
  const auto& space = grid.context().space();
  const char* label = "Cementite::SplitRules";
  kinds = to_device(space, label, tables);
  child_kinds = to_device(space, label, numbers);
  descents = {to_device(space, label, subcells), tables[0].n_vertices};
}

}  // namespace cementite::detail
