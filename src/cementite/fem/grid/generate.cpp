#include "cementite/fem/grid/generate.hpp"

#include <algorithm>
#include <limits>

#include "cementite/core/detail/arrays.hpp"
#include "cementite/core/error.hpp"

namespace cementite {
namespace {

using detail::text;

/// The cells of one box, each as corners of the reference hexahedron.
std::vector<std::string_view> box_cells(Shape shape) {
  switch (shape) {
    case Shape::line:
      return {"01"};
    case Shape::triangle:
      return {"013", "123"};
    case Shape::quadrilateral:
      return {"0123"};
    case Shape::tetrahedron:
      return {"0137", "0417", "1237", "1627", "1457", "1567"};
    default:
      break;
  }
  return {"01234567"};
}

/// 0 if a corner of the box lies at the lower end of an axis, 1 if at the upper.
int corner_side(char corner, int axis) {
  return reference_shape(Shape::hexahedron).vertices[corner - '0'][axis] > 0 ? 1 : 0;
}

/// Boxes along each axis; 1 along the axes that the grid does not have.
using Counts = detail::Array<Index, 3>;

template <class T>
void expand(std::vector<T>& values, const char* what, Shape shape) {
  const auto dim = static_cast<std::size_t>(reference_shape(shape).dim);
  if (values.size() == 1) values.assign(dim, T{values[0]});
  if (values.size() != dim) {
    throw InputError(text("a ", name(shape), " grid has ", dim, dim == 1 ? " axis" : " axes",
                          ", but there are ", values.size(), " ", what,
                          "; give one for each axis, or one for all"));
  }
}

void check_box(Shape shape, const std::vector<Index>& counts, const std::vector<double>& lower,
               const std::vector<double>& upper) {
  const auto cells = box_cells(shape);
  // In floating point, since three counts can overflow 64 bits. There are never more nodes.
  auto pairs = static_cast<double>(cells.size() * cells[0].size());
  std::string size;
  for (std::size_t axis = 0; axis < counts.size(); ++axis) {
    if (counts[axis] < 1) {
      throw InputError(text("the grid is to have ", counts[axis], " cells along ", "xyz"[axis],
                            "; give a count of at least 1 for each axis"));
    }
    if (!std::isfinite(upper[axis] - lower[axis]) || lower[axis] >= upper[axis]) {
      throw InputError(text("the grid is to run from ", lower[axis], " to ", upper[axis], " along ",
                            "xyz"[axis], "; give finite bounds, the lower below the upper"));
    }
    pairs *= counts[axis];
    size += text(axis == 0 ? "" : " x ", counts[axis]);
  }
  constexpr Index limit = std::numeric_limits<Index>::max() - 1;
  if (pairs > limit) {
    throw InputError(text("a ", name(shape), " grid of ", size, " has ", pairs,
                          " cell-node pairs, but one part holds at most ", limit,
                          "; use a coarser mesh"));
  }
}

DeviceArray<double> make_nodes(const ExecutionSpace& space, int dim, const Counts& counts,
                               const Vec<3>& lower, const Vec<3>& upper) {
  GlobalIndex n_nodes = 1;
  for (int axis = 0; axis < dim; ++axis) n_nodes *= counts[axis] + 1;
  const auto x = detail::allocate<double>(space, "Cementite::Grid::coordinates", n_nodes * dim);
  detail::for_each(
      space, "Cementite::generate_grid::nodes", n_nodes, KOKKOS_LAMBDA(GlobalIndex node) {
        auto rest = static_cast<Index>(node);
        for (int axis = 0; axis < dim; ++axis) {
          const double t = static_cast<double>(rest % (counts[axis] + 1)) / counts[axis];
          rest /= counts[axis] + 1;
          x(node * dim + axis) = (1 - t) * lower[axis] + t * upper[axis];  // exact at both ends
        }
      });
  return x;
}

DeviceArray<Index> make_cells(const ExecutionSpace& space, Shape shape, const Counts& counts) {
  // Each entry of a box's cells, as its distance from the box's first node.
  detail::Array<Index, 24> steps{};
  int per_box = 0;
  for (const auto cell : box_cells(shape)) {
    for (const char corner : cell) {
      const Index row = corner_side(corner, 1) + (counts[1] + 1) * corner_side(corner, 2);
      steps[per_box++] = corner_side(corner, 0) + (counts[0] + 1) * row;
    }
  }
  const GlobalIndex size = GlobalIndex{counts[0]} * counts[1] * counts[2] * per_box;
  const auto cells = detail::allocate<Index>(space, "Cementite::Grid::cells", size);
  detail::for_each(
      space, "Cementite::generate_grid::cells", size, KOKKOS_LAMBDA(GlobalIndex place) {
        const Index box = static_cast<Index>(place) / per_box;
        const Index row = box / counts[0];
        const Index layer = row / counts[1];
        // There is one more node than boxes in each row, and one more row in each layer.
        const Index first_node = box + row + layer * (counts[0] + 1);
        cells(place) = first_node + steps[static_cast<Index>(place) % per_box];
      });
  return cells;
}

/// The facets on one side (0 or 1) of an axis, sorted.
std::vector<FacetIndex> side_facets(Shape shape, const Counts& counts, int axis, int side) {
  const ReferenceShape reference = reference_shape(shape);
  const auto cells = box_cells(shape);
  const auto per_box = static_cast<Index>(cells.size());
  std::vector<FacetIndex> of_box;
  for (Index cell = 0; cell < per_box; ++cell) {
    const auto on_side = [&](int vertex) { return corner_side(cells[cell][vertex], axis) == side; };
    for (int facet = 0; facet < reference.n_facets; ++facet) {
      const Entity& entity = reference.facets[facet];
      if (std::all_of(entity.vertices, entity.vertices + entity.size, on_side)) {
        of_box.push_back({cell, facet});
      }
    }
  }
  Counts begin{};
  Counts end = counts;
  begin[axis] = side * (counts[axis] - 1);
  end[axis] = begin[axis] + 1;
  std::vector<FacetIndex> facets;
  for (Index z = begin[2]; z < end[2]; ++z) {
    for (Index y = begin[1]; y < end[1]; ++y) {
      for (Index x = begin[0]; x < end[0]; ++x) {
        const Index box = x + counts[0] * (y + counts[1] * z);
        for (const auto& [cell, facet] : of_box) facets.push_back({box * per_box + cell, facet});
      }
    }
  }
  return facets;
}

const char* side_name(int dim, int axis, int side) {
  if (axis == 0) return side == 0 ? "left" : "right";
  if (axis == dim - 1) return side == 0 ? "bottom" : "top";
  return side == 0 ? "front" : "back";
}

}  // namespace

GridBase generate_grid(const Context& context, Shape shape, std::vector<Index> counts,
                       std::vector<double> lower, std::vector<double> upper) {
  if (lower.empty()) lower.push_back(-1);
  if (upper.empty()) upper.push_back(1);
  expand(counts, "cell counts", shape);
  expand(lower, "lower bounds", shape);
  expand(upper, "upper bounds", shape);
  check_box(shape, counts, lower, upper);

  const int dim = reference_shape(shape).dim;
  Counts boxes{{1, 1, 1}};
  Vec<3> from{};
  Vec<3> to{};
  for (int axis = 0; axis < dim; ++axis) {
    boxes[axis] = counts[axis];
    from[axis] = lower[axis];
    to[axis] = upper[axis];
  }
  const auto& space = context.space();
  GridBase grid(context, shape, make_nodes(space, dim, boxes, from, to),
                make_cells(space, shape, boxes));
  for (int axis = 0; axis < dim; ++axis) {
    for (const int side : {0, 1}) {
      grid.add_facet_set(side_name(dim, axis, side), side_facets(shape, boxes, axis, side));
    }
  }
  return grid;
}

}  // namespace cementite
