#pragma once

// Generated grids that the tests of this folder share.

#include <algorithm>
#include <numeric>
#include <optional>
#include <random>

#include "cementite/fem/grid/generate.hpp"
#include "support/test.hpp"

namespace cementite::test {

inline constexpr Shape all_shapes[] = {Shape::line,        Shape::triangle,   Shape::quadrilateral,
                                       Shape::tetrahedron, Shape::hexahedron, Shape::wedge,
                                       Shape::pyramid};

inline std::vector<CellKind> all_kinds() {
  std::vector<CellKind> kinds;
  for (const Shape shape : all_shapes) {
    for (const auto geometry :
         {CellGeometry::linear, CellGeometry::quadratic, CellGeometry::serendipity}) {
      if (CellKind(shape, geometry).geometry == geometry) kinds.emplace_back(shape, geometry);
    }
  }
  return kinds;
}

/// The grid that a fixture calls "Triangle", "QuadraticTriangle" or "tri", and "2x3"; none for
/// other cell types.
inline std::optional<GridBase> named_box(std::string cell, const std::string& size) {
  const auto strip = [&](std::string_view prefix) {
    const bool found = cell.starts_with(prefix);
    if (found) cell.erase(0, prefix.size());
    return found;
  };
  const auto geometry = strip("SerendipityQuadratic") ? CellGeometry::serendipity
                        : strip("Quadratic")          ? CellGeometry::quadratic
                                                      : CellGeometry::linear;
  cell[0] = static_cast<char>(std::tolower(cell[0]));
  std::vector<Index> counts;
  for (const auto& count : split(size, 'x')) counts.push_back(std::stoi(count));
  for (const Shape shape : all_shapes) {
    if (name(shape).starts_with(cell)) return generate_grid(context(), {shape, geometry}, counts);
  }
  return std::nullopt;
}

inline GridBase uneven_box(Shape shape) {
  std::vector<Index> counts{7, 4, 5};
  counts.resize(reference_shape(shape).dim);
  return generate_grid(context(), shape, counts);
}

/// The same cells in a random order, without sets.
inline GridBase shuffled(const GridBase& grid, unsigned seed) {
  MeshData mesh = grid.to_host();
  mesh.facet_sets.clear();
  std::vector<Index> order(grid.n_cells());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(seed));
  const auto cells = mesh.cells;
  const std::size_t n = reference_shape(mesh.kind(0).shape).n_vertices;
  for (std::size_t i = 0; i < cells.size(); ++i) mesh.cells[i] = cells[order[i / n] * n + i % n];
  return {context(), mesh};
}

}  // namespace cementite::test
