#include "cementite/fem/elements/quadrature.hpp"

#include <cmath>
#include <map>
#include <tuple>

#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/post/detail/mass_rule.hpp"
#include "support/test.hpp"

namespace cementite {
namespace {

using Family = QuadratureFamily;
using Points = std::vector<QuadraturePoint>;

template <int Order = 1>
Points rule(Shape shape, int order, Family family = Family::standard) {
  if constexpr (Order < 8) {
    if (order > Order) return rule<Order + 1>(shape, order, family);
  }
  return family == Family::standard
             ? quadrature_points(shape, QuadratureRule<Order>{})
             : quadrature_points(shape, QuadratureRule<Order, Family::witherden_vincent>{});
}

double moment(const Points& points, int a, int b, int c) {
  double sum = 0;
  for (const auto& [x, weight] : points) {
    sum += weight * std::pow(x[0], a) * std::pow(x[1], b) * std::pow(x[2], c);
  }
  return sum;
}

TEST(Quadrature, SimplexRulesAreFerrites) {
  std::map<std::tuple<Shape, int, Family>, Points> unmatched;
  int checked = 0;
  for (const auto& row : test::read_table("ferrite/quadrature-rules.tsv")) {
    if (row[0] != "triangle" && row[0] != "tetrahedron") continue;
    const std::tuple key(row[0] == "triangle" ? Shape::triangle : Shape::tetrahedron,
                         std::stoi(row[2]),
                         row[1] == "polyquad" ? Family::witherden_vincent : Family::standard);
    Points& points = unmatched.try_emplace(key, std::apply(rule<>, key)).first->second;
    const auto x = test::split(row[5], ',');
    const auto n_matches = std::erase_if(points, [&](const QuadraturePoint& point) {
      double distance = std::abs(point.weight - std::stod(row[4]));
      for (std::size_t d = 0; d < x.size(); ++d)
        distance += std::abs(point.coordinates[d] - std::stod(x[d]));
      return distance < 1e-12;
    });
    EXPECT_EQ(n_matches, 1U) << row[1] << ", order " << row[2] << ", point " << row[3];
    ++checked;
  }
  EXPECT_EQ(checked, 62 + 36 + 146);
  for (const auto& [key, points] : unmatched) EXPECT_TRUE(points.empty());
}

TEST(Quadrature, SimplexRulesAreExactToTheirOrder) {
  const auto factorial = [](int n) { return std::tgamma(n + 1); };
  for (const auto& [shape, family] : {std::pair(Shape::triangle, Family::standard),
                                      std::pair(Shape::tetrahedron, Family::standard),
                                      std::pair(Shape::tetrahedron, Family::witherden_vincent)}) {
    const int dim = reference_shape(shape).dim;
    for (int order = 1; order <= 8; ++order) {
      const Points points = rule(shape, order, family);
      for (int k = 0; k < 9 * 9 * (dim == 3 ? 9 : 1); ++k) {
        const int a = k % 9, b = k / 9 % 9, c = k / 81;
        if (a + b + c > order) continue;
        const double exact =
            factorial(a) * factorial(b) * factorial(c) / factorial(a + b + c + dim);
        EXPECT_NEAR(moment(points, a, b, c), exact, 2e-14 * exact)
            << name(shape) << order << ' ' << k;
      }
    }
  }
}

void expect_positive(const Points& points, Shape shape, const std::string& rule) {
  const double volume = moment(collapsed_gauss_points(shape, 3), 0, 0, 0);
  EXPECT_NEAR(moment(points, 0, 0, 0), volume, 1e-13) << name(shape) << ' ' << rule;
  for (const QuadraturePoint& point : points)
    EXPECT_GT(point.weight, 0) << name(shape) << ' ' << rule;
}

// Facets have the rules of their own shapes.
TEST(Quadrature, RulesThatTheLibraryPicksHavePositiveWeights) {
  constexpr auto lagrange = cementite::Family::lagrange;
  for (const Shape shape : {Shape::line, Shape::triangle, Shape::quadrilateral, Shape::tetrahedron,
                            Shape::hexahedron, Shape::wedge, Shape::pyramid}) {
    for (int degree = 0; degree <= 7; ++degree) {
      expect_positive(detail::default_points(shape, degree), shape,
                      detail::text("default ", degree));
    }
    for (const CellGeometry geometry : {CellGeometry::linear, CellGeometry::quadratic}) {
      for (int order = 1; order <= Basis::max_order(shape, lagrange); ++order) {
        for (const int extra : {0, 1}) {  // for projections, and for error norms
          const auto mass = detail::mass_rule({CellKind(shape, geometry)}, lagrange, order, extra);
          expect_positive(mass.at(shape), shape, detail::text("mass ", order, '+', extra));
        }
      }
    }
  }
  EXPECT_EQ(detail::default_points(Shape::tetrahedron, 2).size(), 14U);
}

TEST(Quadrature, GaussRulesAreExactBelowTwiceTheirOrder) {
  const auto exact = [](int a) { return a % 2 == 0 ? 2.0 / (a + 1) : 0; };
  for (int n = 1; n <= 8; ++n) {
    const Points line = rule(Shape::line, n);
    const Points square = rule(Shape::quadrilateral, n);
    const Points cube = rule(Shape::hexahedron, n);
    ASSERT_EQ(std::ssize(line), n);
    ASSERT_EQ(std::ssize(square), n * n);
    ASSERT_EQ(std::ssize(cube), n * n * n);
    for (int a = 0; a < 2 * n; ++a) {
      const int b = 2 * n - 2;
      EXPECT_NEAR(moment(line, a, 0, 0), exact(a), 2e-15);
      EXPECT_NEAR(moment(square, b, a, 0), exact(a) * exact(b), 1e-14);
      EXPECT_NEAR(moment(cube, a, b, a), exact(a) * exact(b) * exact(a), 1e-14);
    }
    for (int k = 0; k < n * n * n; ++k) {  // x fastest, ascending
      EXPECT_EQ(cube[k].coordinates[0], line[k % n].coordinates[0]);
      EXPECT_EQ(cube[k].coordinates[2], line[k / n / n].coordinates[0]);
      EXPECT_TRUE(k % n == 0 || cube[k - 1].coordinates[0] < cube[k].coordinates[0]);
    }
  }
}

}  // namespace
}  // namespace cementite
