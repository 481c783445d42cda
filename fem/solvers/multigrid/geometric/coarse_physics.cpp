// Tabulates the children of the coarse cells, their points and their weights.

#include "cementite/fem/solvers/multigrid/geometric/coarse_physics.hpp"

#include <algorithm>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"
#include "cementite/fem/grid/refinement/parent_grid.hpp"

namespace cementite::detail {
namespace {

// Writes the order-1 shape functions at `stretch` times each point, as [point][8].
void tabulate_vertices(Shape shape, const std::vector<QuadraturePoint>& points, double stretch,
                       double* to) {
  for (const QuadraturePoint& point : points) {
    const double* x = point.coordinates;
    std::ranges::copy(
        Basis::of(shape).evaluate({stretch * x[0], stretch * x[1], stretch * x[2]}).values, to);
    to += 8;
  }
}

DeviceArray<Index> offsets_of_children(const ExecutionSpace& space, const ParentGrid& parent) {
  const char* label = "Cementite::GeometricMultigrid::children";
  const Index* parents = parent.cells.data();
  const auto n_fine = static_cast<Index>(parent.cells.size());
  const GlobalIndex size = GlobalIndex{parent.mesh.n_cells()} + 1;
  auto offsets = allocate<Index>(space, label, size);
  for_each(
      space, label, size,
      KOKKOS_LAMBDA(Index cell) { offsets(cell) = lower_bound(parents, Index{0}, n_fine, cell); });
  return offsets;
}

}  // namespace

ChildTables::ChildTables(const Plans& fine, bool refined) {
  const GridBase& grid = fine[0]->dofs().grid();
  const ExecutionSpace& space = grid.context().space();
  const char* label = "Cementite::GeometricMultigrid::children";
  const std::size_t n_kinds = grid.kinds().size();
  std::size_t most = 0;
  for (const auto& plan : fine) most = max(most, plan->points().size());
  std::vector<int> counts(n_kinds);
  std::vector<double> shapes(n_kinds * most * 8), of_boxes(64);
  for (const auto& plan : fine) {
    const Shape shape = plan->block().kind.shape;
    const std::size_t kind = grid.state().mesh.kind_number(plan->block().kind);
    counts[kind] = static_cast<int>(plan->points().size());
    tabulate_vertices(shape, plan->points(), 1, shapes.data() + kind * most * 8);
    if (!refined || (shape != Shape::quadrilateral && shape != Shape::hexahedron)) continue;
    // Child v lies at vertex v. Along each axis, two Gauss points with the weights (1 ± √3 / 2) / 2
    // integrate any quadratic over one half of the interval exactly.
    const auto rule = rule_points(DefaultQuadrature{})(shape, 1);
    tabulate_vertices(shape, rule, 1.5, of_boxes.data());
    view.box_kinds |= 1U << kind;
  }
  if (refined) offsets = offsets_of_children(space, *grid.state().parent);
  n_points = to_device(space, label, counts);
  points = to_device(space, label, shapes);
  weights = to_device(space, label, of_boxes);
  view = {grid.view(),    offsets.data(), n_points.data(), points.data(), static_cast<int>(most),
          weights.data(), view.box_kinds};
}

}  // namespace cementite::detail
