// Maps quadrature rules onto facets, and evaluates a Basis into a table.

#include "cementite/fem/elements/tables/tables.hpp"

#include <bit>

namespace cementite::detail {
namespace {

// The linear combination of the side's corners in which corner k has the factor `weight(k)`.
template <class Weight>
ReferencePoint combine(const ReferenceShape& shape, const Side& side, const Weight& weight) {
  ReferencePoint sum{};
  for (int k = 0; k < side.size; ++k) {
    const double count = std::popcount(side.corners[k]);
    for (int v = 0; v < shape.n_vertices; ++v) {
      if ((side.corners[k] >> v & 1U) == 0) continue;
      for (int d = 0; d < 3; ++d) sum[d] += weight(k) / count * shape.vertices[v][d];
    }
  }
  return sum;
}

}  // namespace

Side piece_of_facet(const ShapeEntity& facet, int piece) {
  const auto [size, whole] = Side(facet);
  Side side(facet);
  for (int k = 0; k < size; ++k) {
    side.corners[k] |= whole[piece < size ? piece : (k + 1) % size];
  }
  if (size == 4) side.corners[(piece + 2) % 4] = whole[0] | whole[1] | whole[2] | whole[3];
  return side;
}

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
  const ReferencePoint corner = combine(reference, side, [](int k) { return k == 0 ? 1 : 0; });
  double ahead = 0;
  for (int v = 0; v < reference.n_vertices; ++v) {
    for (int d = 0; d < 3; ++d) {
      ahead += normal[d] * (reference.vertices[v][d] - corner[d]);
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
