// Generates structured grids on the device. The nodes are points of a regular lattice, and each
// small box is divided into cells by the same pattern.

#include "cementite/fem/grid/generate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cementite/core/device/arrays.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/partition/box_partition.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

using detail::text;

/// The cells of one small box. Each digit is a vertex of the reference hexahedron, and m is its
/// centre.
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
    case Shape::wedge:
      return {"013457", "123567"};
    case Shape::pyramid:
      return {"0132m", "0415m", "1526m", "3276m", "0347m", "4756m"};
    case Shape::hexahedron:
      break;
  }
  return {"01234567"};
}

/// 0 if a corner of the box lies at the lower end of an axis, 1 if at the upper.
double corner_side(char corner, int axis) {
  if (corner == 'm') return 0.5;
  return reference_shape(Shape::hexahedron).vertices[corner - '0'][axis] > 0 ? 1 : 0;
}

/// The number of lattice steps along each edge of a small box. All nodes lie on that lattice,
/// except the apex of a linear pyramid.
int lattice_steps(CellKind kind) {
  return kind.geometry == CellGeometry::linear ? 1 : kind.shape == Shape::pyramid ? 4 : 2;
}

/// Boxes along each axis; 1 along the axes that the grid does not have.
using Counts = detail::Array<Index, 3>;

/// Repeats a single value for all axes, and throws unless each axis then has one value.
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

void check_box(const std::vector<Index>& counts, const std::vector<double>& lower,
               const std::vector<double>& upper) {
  for (std::size_t axis = 0; axis < counts.size(); ++axis) {
    if (counts[axis] < 1) {
      throw InputError(text("the grid is to have ", counts[axis], " cells along ", "xyz"[axis],
                            "; give a count of at least 1 for each axis"));
    }
    if (!std::isfinite(upper[axis] - lower[axis]) || lower[axis] >= upper[axis]) {
      throw InputError(text("the grid is to run from ", lower[axis], " to ", upper[axis], " along ",
                            "xyz"[axis], "; give finite bounds, the lower below the upper"));
    }
  }
}

/// Throws if this part's cell-node pairs or lattice points are too many for an Index.
void check_size(CellKind kind, const std::vector<Index>& counts, const detail::BoxRange& part) {
  // In floating point, since three counts can overflow 64 bits.
  auto pairs = static_cast<double>(box_cells(kind.shape).size() * n_nodes(kind));
  double lattice = 1;
  std::string size;
  for (int axis = 0; axis < std::ssize(counts); ++axis) {
    pairs *= part.count(axis);
    lattice *= 1.0 * part.count(axis) * lattice_steps(kind) + 1;
    size += text(axis == 0 ? "" : " x ", counts[axis]);
  }
  constexpr Index limit = std::numeric_limits<Index>::max() - 1;
  if (std::max(pairs, lattice) > limit) {
    throw InputError(text("a ", name(kind), " grid of ", size, " has ", std::max(pairs, lattice),
                          pairs > lattice ? " cell-node pairs" : " lattice points",
                          ", but one part holds at most ", limit, "; use a coarser mesh"));
  }
}

/// The candidate nodes of this part, numbered with x fastest. For linear pyramids, the centres of
/// the small boxes follow the lattice points.
struct Lattice {
  int dim = 0;
  int steps = 1;
  Counts boxes{{1, 1, 1}};
  Counts points{{1, 1, 1}};
  Index n_points = 1;
  Index n_centres = 0;
  Vec<3> lower{};
  Vec<3> upper{};
  Vec<3> steps_before{};  ///< from the whole grid's lower corner to this part's
  Vec<3> steps_in_all{};

  /// Writes the coordinates of a point to `x`.
  KOKKOS_FUNCTION void locate(Index point, double* x) const {
    const bool centre = point >= n_points;
    Index rest = centre ? point - n_points : point;
    for (int axis = 0; axis < dim; ++axis) {
      const Index n = centre ? boxes[axis] : points[axis];
      const double t = (steps_before[axis] + rest % n + (centre ? 0.5 : 0)) / steps_in_all[axis];
      rest /= n;
      x[axis] = (1 - t) * lower[axis] + t * upper[axis];  // exact at both ends
    }
  }
};

/// The cells of all small boxes, or of those that a part holds, as [cell][node] in lattice points.
DeviceArray<Index> make_cells(const ExecutionSpace& space, CellKind kind, const Lattice& lattice,
                              const std::optional<detail::BoxPartition>& part) {
  // Each node of a box's cells, as an offset from the box's first lattice point; -1 for the centre.
  // The largest pattern is that of 6 pyramids with 14 nodes.
  detail::Array<Index, 84> offsets{};
  int per_box = 0;
  for (const auto cell : box_cells(kind.shape)) {
    for (const BasisNode& node : Basis::of(kind).nodes()) {
      Index offset = 0;
      for (int axis = lattice.dim - 1; axis >= 0; --axis) {
        double t = 0;
        for (std::size_t v = 0; v < cell.size(); ++v) {
          t += node.weights[v] * corner_side(cell[v], axis) / BasisNode::total_weight;
        }
        offset = offset * lattice.points[axis] + static_cast<Index>(std::lround(t * lattice.steps));
      }
      offsets[per_box++] = lattice.n_centres > 0 && node.weights[4] > 0 ? -1 : offset;
    }
  }
  const Counts boxes = lattice.boxes;
  const auto list = part ? detail::to_device(space, "Cementite::generate_grid::boxes", part->boxes)
                         : DeviceArray<Index>();
  const GlobalIndex size =
      (part ? std::ssize(part->boxes) : GlobalIndex{boxes[0]} * boxes[1] * boxes[2]) * per_box;
  const auto cells = detail::allocate<Index>(space, "Cementite::Grid::cells", size);
  detail::for_each(
      space, "Cementite::generate_grid::cells", size, KOKKOS_LAMBDA(GlobalIndex entry) {
        const Index nth = static_cast<Index>(entry) / per_box;
        const Index box = list.size() > 0 ? list(nth) : nth;
        const Index row = box / boxes[0];
        const Index first =
            box % boxes[0] +
            lattice.points[0] * (row % boxes[1] + lattice.points[1] * (row / boxes[1]));
        const Index offset = offsets[static_cast<Index>(entry) % per_box];
        cells(entry) = offset < 0 ? lattice.n_points + box : first * lattice.steps + offset;
      });
  return cells;
}

DeviceArray<double> make_nodes(const ExecutionSpace& space, const Lattice& lattice) {
  const GlobalIndex size = lattice.n_points + lattice.n_centres;
  const auto x =
      detail::allocate<double>(space, "Cementite::Grid::coordinates", size * lattice.dim);
  detail::for_each(
      space, "Cementite::generate_grid::nodes", size, KOKKOS_LAMBDA(GlobalIndex node) {
        lattice.locate(static_cast<Index>(node), &x(node * lattice.dim));
      });
  return x;
}

/// Returns the coordinates of the lattice points that the cells use, and renumbers `cells` to
/// match.
DeviceArray<double> make_used_nodes(const ExecutionSpace& space, const Lattice& lattice,
                                    const DeviceArray<Index>& cells) {
  const auto size = static_cast<GlobalIndex>(cells.size());
  const auto numbers = detail::allocate_filled<Index>(space, "Cementite::generate_grid::numbers",
                                                      lattice.n_points + 1);
  detail::for_each(
      space, "Cementite::generate_grid::mark", size,
      KOKKOS_LAMBDA(GlobalIndex entry) { Kokkos::atomic_exchange(&numbers(cells(entry)), 1); });
  const auto x = detail::allocate<double>(space, "Cementite::Grid::coordinates",
                                          detail::exclusive_scan(space, numbers) * lattice.dim);
  detail::for_each(
      space, "Cementite::generate_grid::used_nodes", lattice.n_points,
      KOKKOS_LAMBDA(GlobalIndex point) {
        if (numbers(point) == numbers(point + 1)) return;
        lattice.locate(static_cast<Index>(point), &x(GlobalIndex{numbers(point)} * lattice.dim));
      });
  detail::for_each(
      space, "Cementite::generate_grid::renumber", size,
      KOKKOS_LAMBDA(GlobalIndex entry) { cells(entry) = numbers(cells(entry)); });
  return x;
}

/// The facets on one side (0 or 1) of the lattice, along an axis.
std::vector<FacetIndex> side_facets(Shape shape, const Counts& counts, int axis, int side,
                                    const std::optional<detail::BoxPartition>& part) {
  const ReferenceShape reference = reference_shape(shape);
  const auto cells = box_cells(shape);
  const auto per_box = static_cast<Index>(cells.size());
  std::vector<FacetIndex> of_box;
  for (Index cell = 0; cell < per_box; ++cell) {
    const auto on_side = [&](int vertex) { return corner_side(cells[cell][vertex], axis) == side; };
    for (int facet = 0; facet < reference.n_facets; ++facet) {
      const ShapeEntity& entity = reference.facets[facet];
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
        Index box = x + counts[0] * (y + counts[1] * z);
        if (part) box = part->positions[box];
        if (box < 0) continue;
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

GridBase generate_grid(const Context& context, CellKind kind, std::vector<Index> counts,
                       std::vector<double> lower, std::vector<double> upper) {
  const Shape shape = kind.shape;
  if (lower.empty()) lower.push_back(-1);
  if (upper.empty()) upper.push_back(1);
  expand(counts, "cell counts", shape);
  expand(lower, "lower bounds", shape);
  expand(upper, "upper bounds", shape);
  check_box(counts, lower, upper);

  const int dim = reference_shape(shape).dim;
  const Communicator& ranks = context.communicator();
  std::array<Index, 3> whole{1, 1, 1};
  std::copy(counts.begin(), counts.end(), whole.begin());
  const detail::BoxRange range = detail::range_with_ghosts(whole, ranks.size(), ranks.rank());
  agree_on_errors(ranks, [&] { check_size(kind, counts, range); });
  std::optional<detail::BoxPartition> part;
  if (ranks.size() > 1) {
    part = detail::partition_box(whole, static_cast<int>(box_cells(shape).size()), ranks.size(),
                                 ranks.rank());
  }

  Lattice lattice{dim, lattice_steps(kind)};
  for (int axis = 0; axis < dim; ++axis) {
    lattice.boxes[axis] = range.count(axis);
    lattice.points[axis] = range.count(axis) * lattice.steps + 1;
    lattice.n_points *= range.count(axis) > 0 ? lattice.points[axis] : 0;
    lattice.lower[axis] = lower[axis];
    lattice.upper[axis] = upper[axis];
    lattice.steps_before[axis] = 1.0 * range.first[axis] * lattice.steps;
    lattice.steps_in_all[axis] = 1.0 * counts[axis] * lattice.steps;
  }
  const Counts boxes = lattice.boxes;
  if (kind == Shape::pyramid) lattice.n_centres = boxes[0] * boxes[1] * boxes[2];

  const auto& space = context.space();
  const auto cells = make_cells(space, kind, lattice, part);
  GridBase grid(
      context, kind,
      lattice.steps == 1 ? make_nodes(space, lattice) : make_used_nodes(space, lattice, cells),
      cells, part ? std::optional(std::move(part->partition)) : std::nullopt);
  for (int axis = 0; axis < dim; ++axis) {
    for (const int side : {0, 1}) {
      const bool reached = side == 0 ? range.first[axis] == 0 : range.end[axis] == counts[axis];
      grid.add_facet_set(side_name(dim, axis, side),
                         reached && grid.n_cells() > 0 ? side_facets(shape, boxes, axis, side, part)
                                                       : std::vector<FacetIndex>{});
    }
  }
  return grid;
}

GridBase detail::generate_from_corners(const Context& context, CellKind kind,
                                       const std::array<Index, 2>& counts,
                                       const std::array<Vec<2>, 4>& corners) {
  for (std::size_t k = 0; k < 4; ++k) {
    const Vec<2> next = corners[(k + 1) % 4] - corners[k];
    const Vec<2> last = corners[(k + 3) % 4] - corners[k];
    if (next[0] * last[1] - next[1] * last[0] > 0) continue;
    throw InputError(text("the grid's outline does not turn left at corner ", k, ", (",
                          corners[k][0], ", ", corners[k][1],
                          "); give the corners of a convex quadrilateral, anticlockwise"));
  }
  Grid<AnyCell<2>> grid(generate_grid(context, kind, {counts[0], counts[1]}, {0}, {1}));
  grid.transform_coordinates([&](const Vec<2>& t) {
    return (1 - t[1]) * ((1 - t[0]) * corners[0] + t[0] * corners[1]) +
           t[1] * ((1 - t[0]) * corners[3] + t[0] * corners[2]);
  });
  return {grid};
}

}  // namespace cementite
