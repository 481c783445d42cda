#include "cementite/fem/elements/basis.hpp"

#include <cmath>
#include <map>
#include <random>

#include "cementite/fem/elements/quadrature.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

constexpr int n_shapes = 7;
constexpr int n_families = 6;

Shape shape_named(const std::string& word) {
  int s = 0;
  while (name(Shape(s)) != (word == "prism" ? "wedge" : word)) ++s;
  return Shape(s);
}

void expect_numbers(const std::string& text, const double* values, double tolerance) {
  for (const std::string& word : split(text, ',')) {
    const auto fraction = split(word + "/1", '/');
    EXPECT_NEAR(*values++, std::stod(fraction[0]) / std::stod(fraction[1]), tolerance);
  }
}

TEST(Basis, IsFerrites) {
  std::map<const Basis*, int> sizes;
  for (const auto& row : read_table("ferrite/interpolation-nodes.tsv")) {
    SCOPED_TRACE(row[0] + " " + row[1] + " " + row[2] + ", function " + row[3]);
    int family = 0;
    while (name(Family(family)) != row[0]) ++family;
    const Shape shape = shape_named(row[1]);
    const Basis& basis = Basis::of(shape, Family(family), std::stoi(row[2]));
    const int n = sizes[&basis]++;
    ASSERT_LT(n, basis.size());
    const int dim = reference_shape(shape).dim;
    const auto at = basis.evaluate({0.1, dim > 1 ? 0.2 : 0, dim > 2 ? 0.3 : 0});
    expect_numbers(row[5], basis.nodes()[n].point.data(), 1e-13);
    expect_numbers(row[6], &at.values[n], 1e-13);
    expect_numbers(row[7], at.gradients[n].data(), 1e-12);
  }
  EXPECT_EQ(sizes.size(), 28);
  for (const auto& [basis, size] : sizes) EXPECT_EQ(basis->size(), size);
}

TEST(Basis, IsNodalAndReproducesLinearFunctions) {
  std::mt19937 random(4);
  std::uniform_real_distribution inside(0.05, 0.3);
  for (int k = 0; k < n_shapes * n_families; ++k) {
    const auto shape = Shape(k % n_shapes);
    const auto family = Family(k / n_shapes);
    for (int p = family == Family::serendipity ? 2 : 1; p <= Basis::max_order(shape, family); ++p) {
      SCOPED_TRACE(detail::text(name(shape), " ", name(family), " ", p));
      const Basis& basis = Basis::of(shape, family, p);
      const ReferencePoint x{inside(random), inside(random), inside(random)};
      const auto at = basis.evaluate(x);
      ReferencePoint sum{};
      ReferencePoint slope{};
      for (int n = 0; n < basis.size(); ++n) {
        const ReferencePoint& node = basis.nodes()[n].point;
        const auto values = basis.evaluate(node).values;
        for (int m = 0; m < basis.size(); ++m) ASSERT_NEAR(values[m], m == n, 1e-12);
        for (int d = 0; d < 3; ++d) {
          sum[d] += at.values[n] * (1 + node[d]);
          slope[d] += at.gradients[n][d] * (1 + node[d]);
        }
      }
      for (int d = 0; d < reference_shape(shape).dim; ++d) {
        EXPECT_NEAR(sum[d], 1 + x[d], 1e-13);
        EXPECT_NEAR(slope[d], 1, 1e-12);
      }
    }
  }
}

TEST(Basis, NamesWhatAShapeLacks) {
  expect_error<InputError>([] { Basis::of(Shape::wedge, Family::lagrange, 3); },
                           {"wedge", "Lagrange", "order 3", "1 to 2"});
  expect_error<InputError>([] { Basis::of(Shape::hexahedron, Family::crouzeix_raviart, 1); },
                           {"hexahedron", "no CrouzeixRaviart"});
}

TEST(Quadrature, OnWedgesAndPyramidsIsFerrites) {
  std::map<std::pair<Shape, int>, std::size_t> sizes;
  for (const auto& row : read_table("ferrite/quadrature-rules.tsv")) {
    const Shape shape = shape_named(row[0]);
    if (shape < Shape::wedge) continue;
    ++sizes[{shape, std::stoi(row[2])}];
    const auto words = split(row[5], ',');
    double nearest = 1;
    for (const auto& [x, weight] : quadrature_points(shape, std::stoi(row[2]))) {
      double distance = std::abs(weight - std::stod(row[4]));
      for (int d = 0; d < 3; ++d) distance += std::abs(x[d] - std::stod(words[d]));
      nearest = std::min(nearest, distance);
    }
    EXPECT_LT(nearest, 1e-13) << row[0] << " " << row[2] << ", point " << row[3];
  }
  EXPECT_EQ(sizes.size(), 14);
  for (const auto& [rule, size] : sizes) {
    EXPECT_EQ(quadrature_points(rule.first, rule.second).size(), size);
  }
}

TEST(Quadrature, ByDefaultIsExactForTheMassMatrix) {
  for (int s = 0; s < n_shapes; ++s) {
    for (int p = 1; p <= Basis::max_order(Shape(s), Family::lagrange); ++p) {
      const Basis& basis = Basis::of(Shape(s), Family::lagrange, p);
      const auto squares = [&](const std::vector<QuadraturePoint>& points) {
        std::vector<double> sums(basis.size());
        for (const auto& [x, weight] : points) {
          const auto values = basis.evaluate({x[0], x[1], x[2]}).values;
          for (int n = 0; n < basis.size(); ++n) sums[n] += weight * values[n] * values[n];
        }
        return sums;
      };
      const auto exact = squares(collapsed_gauss_points(Shape(s), 7));
      const auto found = squares(detail::default_points(Shape(s), p));
      for (int n = 0; n < basis.size(); ++n) {
        EXPECT_NEAR(found[n], exact[n], 1e-13) << name(Shape(s)) << " " << p;
      }
    }
  }
}

}  // namespace
}  // namespace cementite::test
