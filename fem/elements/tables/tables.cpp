// Maps quadrature rules onto facets, and evaluates a Basis into a table.

#include "cementite/fem/elements/tables/tables.hpp"

namespace cementite::detail {
namespace {

// The linear combination of the side's vertices in which vertex k has the factor `weight(k)`.
template <class Weight>
ReferencePoint combine(const ReferenceShape& shape, const Side& side, const Weight& weight) {
  ReferencePoint sum{};
  for (int k = 0; k < side.size; ++k) {
    for (int d = 0; d < 3; ++d) sum[d] += weight(k) * shape.vertices[side.vertices[k]][d];
  }
  return sum;
}

}  // namespace

std::vector<ReferencePoint> points_on_side(Shape shape, const Side& side,
                                           std::span<const QuadraturePoint> rule) {
  const ReferenceShape reference = reference_shape(shape);
  const Basis& linear = Basis::of(shape_of_facet(side.size));
  std::vector<ReferencePoint> points;
  for (const auto& [x, weight] : rule) {
    ReferencePoint point{x[0], x[1], x[2]};
    if (side.size > 0) {
      const std::vector<double> values = linear.evaluate(point).values;
      point = combine(reference, side, [&](int k) { return side.size == 1 ? 1 : values[k]; });
    }
    points.push_back(point);
  }
  return points;
}

ReferencePoint side_normal(Shape shape, const Side& side) {
  if (side.size == 0) return {};
  const ReferenceShape reference = reference_shape(shape);
  if (side.size == 1) return combine(reference, side, [](int) { return 1; });
  const auto slopes = Basis::of(shape_of_facet(side.size)).evaluate({}).gradients;
  const ReferencePoint a = combine(reference, side, [&](int k) { return slopes[k][0]; });
  const ReferencePoint b = side.size == 2
                               ? ReferencePoint{0, 0, 1}
                               : combine(reference, side, [&](int k) { return slopes[k][1]; });
  ReferencePoint normal{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                        a[0] * b[1] - a[1] * b[0]};
  // The shape is convex, so all its vertices lie in or behind the side.
  double ahead = 0;
  for (int v = 0; v < reference.n_vertices; ++v) {
    for (int d = 0; d < 3; ++d) {
      ahead += normal[d] * (reference.vertices[v][d] - reference.vertices[side.vertices[0]][d]);
    }
  }
  if (ahead > 0) normal = {-normal[0], -normal[1], -normal[2]};
  return normal;
}

void tabulate(const Basis& basis, std::span<const ReferencePoint> points, std::size_t n_rows,
              double* to) {
  for (std::size_t q = 0; q < points.size(); ++q) {
    const auto [values, gradients] = basis.evaluate(points[q]);
    for (std::size_t n = 0; n < values.size(); ++n) {
      for (std::size_t k = 0; k < table_width; ++k) {
        to[((2 * n + k / 2) * n_rows + q) * 2 + k % 2] = k < 3 ? gradients[n][k] : values[n];
      }
    }
  }
}

}  // namespace cementite::detail
