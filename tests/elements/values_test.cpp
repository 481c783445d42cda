#include "cementite/fem/elements/values.hpp"

#include <cmath>

#include "cementite/fem/elements/cell.hpp"
#include "cementite/fem/elements/detail/interface_point.hpp"
#include "cementite/fem/elements/tables/tabulated.hpp"
#include "support/test.hpp"

namespace cementite {
namespace {

// The concepts of cell.hpp must hold for the classes that routines are given. Every kernel gives a
// CellView, and differs only in the policies behind it. Field 0 is a vector, and field 1 a scalar.
template <class Cell, class Point = detail::PointOf<Cell>>
constexpr bool has_vector_and_scalar_field() {
  return RoutineCell<Cell> && VectorFieldPoint<Point, Cell, 0> && FieldPoint<Point, Cell, 1> &&
         !VectorFieldPoint<Point, Cell, 1>;
}

using InCell = CellValues<Hexahedron, DefaultQuadrature, double, Lagrange<2, 3>, Lagrange<1>>;
static_assert(has_vector_and_scalar_field<InCell>() && !FacetCell<InCell>);
static_assert(has_vector_and_scalar_field<detail::UnslicedCell<InCell>>());

using OnFacet = FacetValues<Triangle, DefaultQuadrature, float, Lagrange<2, 2>, Lagrange<1>>;
static_assert(has_vector_and_scalar_field<OnFacet>());
static_assert(FacetCell<OnFacet> && !InterfaceCell<OnFacet>);
static_assert(FacetCell<detail::UnslicedCell<OnFacet>>);

struct TablePoints {
  using Source = detail::TabulatedSource<3, double, false>;
};

template <detail::Domain D>
using Tabulated = detail::CellView<
    detail::TabulatedElement<3, double, D, detail::FieldType<3>, detail::FieldType<1>>, TablePoints,
    detail::WholeLoops<false>>;
static_assert(has_vector_and_scalar_field<Tabulated<detail::Domain::cells>>());
static_assert(FacetCell<Tabulated<detail::Domain::facets>>);

using OnInterface = Tabulated<detail::Domain::interfaces>;
static_assert(InterfaceCell<OnInterface> &&
              InterfacePoint<detail::PointOf<OnInterface>, OnInterface, 1>);
static_assert(!FieldPoint<detail::PointOf<OnInterface>, OnInterface>);
static_assert(!RoutineCell<Hexahedron>);

struct Sampled {
  std::vector<double> values;
  std::vector<double> gradients;  // [function][dimension]
};

template <class Cell, int Order = 1>
Sampled sample(int order, const double* x) {
  if constexpr (Order < 3) {
    if (order > Order) return sample<Cell, Order + 1>(order, x);
  }
  Vec<Cell::dim> point{};
  std::copy_n(x, Cell::dim, point.components);
  const double scale = Cell::simplex ? 1 : 0.5;  // the kernels' boxes go from 0 to 1
  for (int d = 0; d < Cell::dim && !Cell::simplex; ++d) point[d] = (point[d] + 1) / 2;
  constexpr int size = detail::n_lagrange_nodes<Cell, Order>;
  double values[size]{};
  Vec<Cell::dim> gradients[size]{};
  detail::evaluate_lagrange<Cell, Order>(point, scale * identity<Cell::dim>(), values, gradients);
  Sampled result{{values, values + size}, {}};
  for (const auto& gradient : gradients) {
    for (const double slope : gradient.components) result.gradients.push_back(slope);
  }
  return result;
}

constexpr Sampled (*samplers[])(int, const double*) = {
    sample<Line>, sample<Triangle>, sample<Quadrilateral>, sample<Tetrahedron>, sample<Hexahedron>};

double fraction(const std::string& text) {
  const auto parts = test::split(text, '/');
  return std::stod(parts[0]) / (parts.size() > 1 ? std::stod(parts[1]) : 1);
}

TEST(Lagrange, IsFerrites) {
  constexpr double probe[] = {0.1, 0.2, 0.3};
  const std::string entities[] = {"vertex ", "edge ", "face "};
  int checked = 0;
  for (const auto& row : test::read_table("ferrite/interpolation-nodes.tsv")) {
    int s = 0;
    while (s < 5 && name(Shape(s)) != row[1]) ++s;
    const int order = std::stoi(row[2]);
    if (row[0] != "Lagrange" || s == 5 || order > 3) continue;
    SCOPED_TRACE(row[1] + " " + row[2] + ", function " + row[3]);
    const int n = std::stoi(row[3]);
    const auto node = detail::lagrange_nodes(Shape(s), order).nodes[n];
    EXPECT_EQ(
        node.entity_dim == 3 ? "volume" : entities[node.entity_dim] + std::to_string(node.entity),
        row[4]);

    const Sampled at_probe = samplers[s](order, probe);
    EXPECT_NEAR(at_probe.values.at(n), std::stod(row[6]), 1e-13);
    const auto gradient = test::split(row[7], ',');
    double x[3] = {};
    for (std::size_t d = 0; d < gradient.size(); ++d) {
      EXPECT_NEAR(at_probe.gradients[n * gradient.size() + d], std::stod(gradient[d]), 1e-13);
      x[d] = fraction(test::split(row[5], ',')[d]);
    }
    const auto at_node = samplers[s](order, x).values;
    for (int m = 0; m < std::ssize(at_node); ++m) EXPECT_NEAR(at_node[m], m == n ? 1 : 0, 1e-14);
    ++checked;
  }
  EXPECT_EQ(checked, 5 + 19 + 29 + 34 + 99);
}

TEST(Lagrange, CubicLinesReproduceCubics) {
  const double nodes[] = {-1, 1, -1.0 / 3, 1.0 / 3};
  const double x = 0.4;
  const Sampled at = sample<Line>(3, &x);
  for (int power = 0; power <= 3; ++power) {
    double value = 0;
    double slope = 0;
    for (int n = 0; n < 4; ++n) {
      value += at.values[n] * std::pow(nodes[n], power);
      slope += at.gradients[n] * std::pow(nodes[n], power);
    }
    EXPECT_NEAR(value, std::pow(x, power), 1e-14);
    EXPECT_NEAR(slope, power * std::pow(x, power - 1), 1e-14);
  }
}

// The reference cell, tapered by 1 + x/4 if it is a quadrilateral or a hexahedron, then sheared by
// a map whose determinant is 2 to the power of the dimension.
template <class Cell>
void check_values(double volume) {
  constexpr int dim = Cell::dim;
  const ReferenceShape shape = reference_shape(Cell::shape);
  Vec<dim> vertices[Cell::n_vertices];
  Vec<dim> centre{};
  std::vector<double> position;  // the dofs of the field u = x
  for (int v = 0; v < Cell::n_vertices; ++v) {
    const int* x = shape.vertices[v];
    const double taper = Cell::simplex ? 1 : 1 + x[0] / 4.0;
    for (int d = 0; d < dim; ++d) {
      vertices[v][d] = 3 + d + 2 * x[d] * (d > 0 ? taper : 1) + (d > 0 ? 0.5 * x[0] : 0);
      position.push_back(vertices[v][d]);
    }
    centre += vertices[v] / Cell::n_vertices;
  }

  using Rule = QuadratureRule<3>;
  const auto cell = make_values<CellValues<Cell, Rule, double, Lagrange<1>>>(vertices);
  const auto vector_cell = make_values<CellValues<Cell, Rule, double, Lagrange<1, dim>>>(vertices);
  double measure = 0;
  for (const auto& qp : vector_cell.quadrature_points()) {
    measure += qp.dV();
    if constexpr (dim > 1) {
      EXPECT_LT(norm(qp.function_value(position.data()) - qp.position()), 1e-13);
      const auto error = qp.function_gradient(position.data()) - identity<dim>();
      EXPECT_LT(ddot(error, error), 1e-26);
    }
  }
  EXPECT_NEAR(measure, volume, 1e-13 * volume);

  // The divergence theorem: a function's gradient inside equals its value times n outside.
  Vec<dim> balance[Cell::n_vertices] = {};
  for (const auto& qp : cell.quadrature_points()) {
    for (auto i : cell.test_functions()) balance[int(i)] += qp.shape_gradient(i) * qp.dV();
  }
  double flux = 0;
  for (int f = 0; f < Cell::n_facets; ++f) {
    const auto facet = make_values<FacetValues<Cell, Rule, double, Lagrange<1>>>(vertices, f);
    EXPECT_EQ(facet.facet(), f);
    for (const auto& qp : facet.quadrature_points()) {
      EXPECT_NEAR(norm(qp.normal()), 1, 1e-14);
      EXPECT_GT(dot(qp.normal(), qp.position() - centre), 0);
      EXPECT_NEAR(dot(qp.normal(), qp.position() - vertices[shape.facets[f].vertices[0]]), 0,
                  1e-13);
      flux += dot(qp.position(), qp.normal()) * qp.dV();
      for (auto i : facet.test_functions())
        balance[int(i)] -= qp.shape_value(i) * qp.dV() * qp.normal();
    }
  }
  EXPECT_NEAR(flux, dim * volume, 1e-12 * volume);
  for (const auto& rest : balance) EXPECT_LT(norm(rest), 1e-13);
}

TEST(Values, Line) { check_values<Line>(4); }
TEST(Values, Triangle) { check_values<Triangle>(2); }
TEST(Values, Quadrilateral) { check_values<Quadrilateral>(16); }
TEST(Values, Tetrahedron) { check_values<Tetrahedron>(8.0 / 6); }
TEST(Values, Hexahedron) { check_values<Hexahedron>(64 + 4.0 / 3); }

TEST(Values, EachOfSeveralFieldsReadsItsLocalDofs) {
  const Vec<2> vertices[] = {{2, 0}, {0, 3}, {0, 0}};
  const auto cell =
      make_values<CellValues<Triangle, DefaultQuadrature, double, Lagrange<1, 2>, Lagrange<1>>>(
          vertices);
  const double u[] = {2, 0, 0, 3, 0, 0, 7, 5, 5};  // the position, and 5 + x
  for (const auto& qp : cell.quadrature_points()) {
    EXPECT_LT(norm(qp.function_value(u) - qp.position()), 1e-14);
    EXPECT_NEAR(qp.function_value(u, field<1>), 5 + qp.position()[0], 1e-14);
    EXPECT_LT(norm(qp.function_gradient(u, field<1>) - Vec<2>{1, 0}), 1e-14);
  }
}

TEST(Values, FloatKeepsItsDigitsFarFromTheOrigin) {
  const double far = 1e7;
  const Vec<2> vertices[] = {
      {far, far}, {far + 0.1, far}, {far + 0.1, far + 0.3}, {far, far + 0.3}};
  const auto cell =
      make_values<CellValues<Quadrilateral, DefaultQuadrature, float, Lagrange<1>>>(vertices);
  for (const auto& qp : cell.quadrature_points()) EXPECT_NEAR(qp.dV(), 0.03 / 4, 1e-8);
}

TEST(Values, StructuredGradientsActAsDenseTensors) {
  const Vec<3> vertices[] = {{0, 0.1, 0}, {1, 0.2, 0.3}, {-0.1, 2, 0.5}, {0.4, 0.3, 1.5}};
  const auto cell =
      make_values<CellValues<Tetrahedron, QuadratureRule<1>, double, Lagrange<1, 3>>>(vertices);
  const auto scalar =
      make_values<CellValues<Tetrahedron, QuadratureRule<1>, double, Lagrange<1>>>(vertices);
  std::vector<Tensor<3>> dense;
  for (auto i : scalar.test_functions()) {
    for (const Vec<3>& axis : identity<3>().components) {
      dense.push_back(outer(axis, (*scalar.quadrature_points()).shape_gradient(i)));
    }
  }
  const auto qp = *cell.quadrature_points();
  const auto same = [](double a, double b) { EXPECT_NEAR(a, b, 1e-14); };
  for (auto i : cell.test_functions()) {
    const Tensor<3>& A = dense[int(i)];
    const auto gradient = qp.shape_gradient(i);
    const auto strain = qp.shape_symmetric_gradient(i);
    same(qp.shape_divergence(i), trace(A));
    same(qp.shape_value(i)[int(i) % 3], 0.25);
    same(norm(qp.shape_value(i)), 0.25);
    for (int k = 0; k < 9; ++k) {
      same(gradient[k / 3][k % 3], A[k / 3][k % 3]);
      same(strain[k / 3][k % 3], symmetric(A)[k / 3][k % 3]);
    }
    for (auto j : cell.trial_functions()) {
      const Tensor<3>& B = dense[int(j)];
      same(ddot(gradient, qp.shape_gradient(j)), ddot(A, B));
      same(ddot(gradient, transpose(B)), ddot(A, transpose(B)));
      same(ddot(transpose(B), gradient), ddot(A, transpose(B)));
      same(ddot(strain, qp.shape_symmetric_gradient(j)), ddot(symmetric(A), B));
      same(ddot(strain, qp.shape_gradient(j)), ddot(symmetric(A), B));
      same(ddot(qp.shape_gradient(j), strain), ddot(symmetric(A), B));
      same(ddot(2 * gradient + strain, B), ddot(2 * A + symmetric(A), B));
    }
  }
}

}  // namespace
}  // namespace cementite
