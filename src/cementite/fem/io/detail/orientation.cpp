#include "cementite/fem/io/detail/orientation.hpp"

#include <algorithm>
#include <cmath>

#include "cementite/core/error.hpp"
#include "cementite/fem/grid/detail/cell_table.hpp"

namespace cementite::detail {
namespace {

/// Whether a triangle or a quadrilateral is listed clockwise.
bool is_clockwise(const MeshData& mesh, Index cell, std::span<const Index> nodes) {
  const auto x = [&](std::size_t vertex, int axis) {
    return mesh.coordinates[2 * static_cast<std::size_t>(nodes[vertex % nodes.size()]) + axis];
  };
  // The Jacobian determinant is linear, so its extremes lie at the corners.
  double least = 0;
  double most = 0;
  for (std::size_t v = 0; v < nodes.size(); ++v) {
    const double det = (x(v + 1, 0) - x(v, 0)) * (x(v + 2, 1) - x(v + 1, 1)) -
                       (x(v + 1, 1) - x(v, 1)) * (x(v + 2, 0) - x(v + 1, 0));
    least = std::min(least, det);
    most = std::max(most, det);
  }
  constexpr double straight_angle = 1e-6;  // rounding tips such a corner either way
  if (nodes.size() == 4 && std::min(-least, most) > straight_angle * std::max(-least, most)) {
    throw InputError(text(mesh.source, ": element ", mesh.cell_tags[cell],
                          " is tangled or not convex, so its Jacobian changes sign; refine or "
                          "smooth the mesh there"));
  }
  return -least > most;
}

/// Neighbours that are both turned the right way run along their facet in opposite senses.
void check_folds(const MeshData& mesh, const CellTable& table) {
  const CellsByNode cells_at(table);
  const int n = table.nodes_per_cell;
  const bool lines = mesh.kinds[0].shape == Shape::line;
  for (Index cell = 0; cell < table.n_cells(); ++cell) {
    const auto ours = table[cell];
    for (int v = 0; v < n; ++v) {
      if (ours[v] == ours[(v + 1) % n]) continue;
      for (const Index other : cells_at[ours[v]]) {
        if (other <= cell) continue;
        const auto theirs = table[other];
        const auto w = std::ranges::find(theirs, ours[v]) - theirs.begin();
        const bool same_sense = lines ? w == v : theirs[(w + 1) % n] == ours[(v + 1) % n];
        if (!same_sense) continue;
        throw InputError(text(mesh.source, ": element ", mesh.cell_tags[cell], " and element ",
                              mesh.cell_tags[other],
                              " overlap, so one is inverted; mend their nodes, or mesh again"));
      }
    }
  }
}

}  // namespace

void orient_cells(MeshData& mesh) {
  const ReferenceShape shape = reference_shape(mesh.kinds[0].shape);
  if (shape.dim == 3) return;
  const CellTable table{mesh.cells, shape.n_vertices,
                        static_cast<Index>(std::ssize(mesh.coordinates) / shape.dim)};
  for (Index cell = 0; cell < table.n_cells(); ++cell) {
    const auto nodes = table[cell];
    const bool turn = shape.dim == 1 ? mesh.coordinates[nodes[0]] > mesh.coordinates[nodes[1]]
                                     : is_clockwise(mesh, cell, nodes);
    if (!turn) continue;
    Index* first = &mesh.cells[static_cast<std::size_t>(cell) * shape.n_vertices];
    std::reverse(first, first + shape.n_vertices);
  }
  check_folds(mesh, table);
}

}  // namespace cementite::detail
