// Lists the points of quadrature rules at run time: it expands the symmetry orbits of the wedge and
// pyramid rules, and builds collapsed Gauss rules.

#include "cementite/fem/elements/quadrature.hpp"

#include "cementite/core/error.hpp"
#include "cementite/fem/elements/rules/wedge_pyramid_rules.hpp"

namespace cementite {
namespace {

using Points = std::vector<QuadraturePoint>;

constexpr int highest_order = 8;
constexpr int highest_pyramid_order = 6;

Points wedge_points(int order) {
  Points points;
  for (detail::SolidOrbit orbit : detail::wedge_orbits) {
    if (orbit.degree != order) continue;
    double* b = orbit.numbers;
    do {
      points.push_back({{b[0], b[1], b[3]}, orbit.weight});
      if (b[3] != 0.5) points.push_back({{b[0], b[1], 1 - b[3]}, orbit.weight});
    } while (std::next_permutation(b, b + 3));
  }
  return points;
}

Points pyramid_points(int order) {
  Points points;
  for (detail::SolidOrbit orbit : detail::pyramid_orbits) {
    if (orbit.degree != order) continue;
    double* b = orbit.numbers;
    const double centre = (1 - b[2]) / 2;
    do {
      for (int sx = b[0] == 0 ? 1 : -1; sx <= 1; sx += 2) {
        for (int sy = b[1] == 0 ? 1 : -1; sy <= 1; sy += 2) {
          points.push_back({{centre + sx * b[0], centre + sy * b[1], b[2]}, orbit.weight});
        }
      }
    } while (std::next_permutation(b, b + 2));
  }
  return points;
}

// The product of the rule `base` with n Gauss points on [0, 1] along a new axis. With `collapse`,
// the base shrinks to a point at the far end of that axis (the Duffy transformation).
Points extrude(const Points& base, int axis, int n, bool collapse) {
  Points points;
  for (int k = 0; k < n; ++k) {
    const auto [x, weight] = detail::gauss_point(n, k);
    const double t = (x + 1) / 2;
    for (QuadraturePoint point : base) {
      point.coordinates[axis] = t;
      point.weight *= weight / 2;
      for (int d = 0; d < axis && collapse; ++d) {
        point.coordinates[d] *= 1 - t;
        point.weight *= 1 - t;
      }
      points.push_back(point);
    }
  }
  return points;
}

// The n by n Gauss rule on the unit square or, with `collapse`, on the unit triangle.
Points unit_square(int n, bool collapse) {
  return extrude(extrude({{{}, 1}}, 0, n, false), 1, n, collapse);
}

}  // namespace

Points quadrature_points(Shape shape, int order, QuadratureFamily family) {
  if (order < 1 || order > highest_order) {
    throw InputError(detail::text("there is no quadrature rule of order ", order,
                                  "; the orders are 1 to ", highest_order,
                                  ", and collapsed_gauss_points goes further"));
  }
  if (shape == Shape::wedge) return wedge_points(order);
  if (shape == Shape::pyramid) {
    return order <= highest_pyramid_order ? pyramid_points(order)
                                          : collapsed_gauss_points(shape, order / 2 + 2);
  }
  Points points;
  detail::for_each_quadrature_point(shape, order, family,
                                    [&](const QuadraturePoint& point) { points.push_back(point); });
  return points;
}

Points collapsed_gauss_points(Shape shape, int n) {
  if (n < 1 || n > 32) {
    throw InputError(detail::text("a Gauss rule has 1 to 32 points per direction, not ", n));
  }
  const ReferenceShape reference = reference_shape(shape);
  Points points = reference.dim == 1 ? extrude({{{}, 1}}, 0, n, false)
                                     : unit_square(n, reference.simplex || shape == Shape::wedge);
  if (reference.dim == 3) {
    points = extrude(points, 2, n, reference.simplex || shape == Shape::pyramid);
  }
  for (QuadraturePoint& point : points) {
    for (int d = 0; d < reference.dim && reference.vertices[0][0] < 0; ++d) {
      point.coordinates[d] = 2 * point.coordinates[d] - 1;
      point.weight *= 2;
    }
  }
  return points;
}

Points detail::default_points(Shape shape, int degree) {
  if (shape == Shape::wedge) {
    return extrude(default_points(Shape::triangle, degree), 2, degree + 1, false);
  }
  if (shape == Shape::pyramid) return extrude(unit_square(degree + 1, false), 2, degree + 2, true);
  const auto [order, family] = default_rule(shape, degree);
  return order <= highest_order ? quadrature_points(shape, order, family)
                                : collapsed_gauss_points(shape, degree + 1);
}

}  // namespace cementite
