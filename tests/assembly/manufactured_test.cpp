// -div grad u + u = s on a distorted unit box, against the numbers that Ferrite.jl gives.

#include <cementite.hpp>
#include <cmath>

#include "assembly/reference_cases.hpp"

namespace cementite::test {
namespace {

// u = exp(b.x) sin(0.4 + a.x).
template <int Dim>
struct Exact {
  KOKKOS_FUNCTION explicit Exact(const Vec<Dim>& x) {
    const Vec<3> all_a{2, 1.3, 0.7};
    const Vec<3> all_b{0.5, -0.3, 0.2};
    Vec<Dim> a{};
    Vec<Dim> b{};
    for (int d = 0; d < Dim; ++d) {
      a[d] = all_a[d];
      b[d] = all_b[d];
    }
    const double cosine = exp(dot(b, x)) * cos(0.4 + dot(a, x));
    value = exp(dot(b, x)) * sin(0.4 + dot(a, x));
    gradient = value * b + cosine * a;
    source = (1 + dot(a, a) - dot(b, b)) * value - 2 * dot(a, b) * cosine;
  }

  double value;
  Vec<Dim> gradient;
  double source;
};

struct Helmholtz {
  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const double source = Exact(qp.position()).source;
      for (auto i : cell.test_functions()) {
        fe(i) += source * qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += (dot(qp.shape_gradient(i), qp.shape_gradient(j)) +
                       qp.shape_value(i) * qp.shape_value(j)) *
                      qp.dV();
        }
      }
    }
  }
};

struct Flux {
  template <class Cell, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& facet, Vector& fe) const {
    for (const auto& qp : facet.quadrature_points()) {
      const double flux = dot(Exact(qp.position()).gradient, qp.normal());
      for (auto i : facet.test_functions()) fe(i) += flux * qp.shape_value(i) * qp.dV();
    }
  }
};

struct SquaredError {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    const double error = qp.function_value(u) - Exact(qp.position()).value;
    return error * error;
  }
};

// No tabulated simplex rule is fine enough, so Gauss points are collapsed from the cube.
template <class Cell, int Order>
double squared_error_on_simplices(const DofHandlerBase& dh, const std::vector<double>& u) {
  constexpr int dim = Cell::dim;
  const std::vector<Index> dofs = dh.cell_dofs();
  const std::vector<double> nodes = dh.dof_coordinates();
  double sum = 0;
  const Shape cube = dim == 2 ? Shape::quadrilateral : Shape::hexahedron;
  for (auto [unit, weight] : quadrature_points(cube, QuadratureRule<8>{})) {
    Vec<dim> point{};
    double room = 1;
    for (int d = dim - 1; d >= 0; --d) {
      point[d] = room * (unit[d] + 1) / 2;
      weight *= room / 2;
      room -= point[d];
    }
    const auto basis = reference_values<Cell>(Lagrange<Order>{}, point);
    for (std::size_t first = 0; first < dofs.size(); first += basis.size) {
      double value = 0;
      Vec<dim> x{};
      Tensor<dim> jacobian{};
      for (int n = 0; n < basis.size; ++n) {
        Vec<dim> node{};
        for (int d = 0; d < dim; ++d) node[d] = nodes[dofs[first + n] * dim + d];
        value += basis.values[n] * u[dofs[first + n]];
        x += basis.values[n] * node;
        jacobian += outer(node, basis.gradients[n]);
      }
      sum += std::pow(value - Exact(x).value, 2) * det(jacobian) * weight;
    }
  }
  return sum;
}

template <class Cell, int Order>
double error_of_solution(const std::string& cell_name, Index n) {
  constexpr int dim = Cell::dim;
  const std::string label = detail::text("mms_", cell_name, "_L", Order, "_n", n);
  Grid<Cell> grid(generate_grid(context(), Cell::shape, {n}, {0}, {1}));
  grid.transform_coordinates([](Vec<dim> x) {
    double phase = 1;
    for (int d = 0; d < dim; ++d) phase += Vec<3>{2, 3, 1}[d] * x[d];
    for (int d = 0; d < dim; ++d) x[d] += 0.05 * std::sin(d + phase);
    return x;
  });
  const DofHandler dh(grid, Field{"u", Lagrange<Order>{}});
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  Assembler(dh).assemble(Helmholtz{}, K, f);
  ConstraintHandler ch(dh);
  for (int d = 0; d < dim; ++d) {
    const char* fixed[] = {"left", "bottom", "front"};
    const char* loaded[] = {"right", "top", "back"};
    ch.add(Dirichlet{"u", fixed[d], [](const Vec<dim>& x) { return Exact(x).value; }});
    FacetAssembler(dh, loaded[d]).add(Flux{}, f);
  }
  const Vector<double> u =
      solve_and_compare(label, ch, K, f, {.solver = Solver::cg, .rtol = 1e-13});

  double error = 0;
  if constexpr (Cell::simplex) {
    error = std::sqrt(squared_error_on_simplices<Cell, Order>(dh, u.to_host()));
  } else {
    error = std::sqrt(integrate(dh, SquaredError{u.view()}, QuadratureRule<8>{}));
  }
  expect_reference(label, "u_norm", norm(u));
  expect_reference(label, "l2_error", error);
  return error;
}

template <class Cell, int... Orders>
void expect_convergence(const std::string& cell_name, Index n) {
  const auto check = [&](int order, double coarse, double fine) {
    EXPECT_NEAR(std::log2(coarse / fine), order + 1, 0.15) << "order " << order;
  };
  (check(Orders, error_of_solution<Cell, Orders>(cell_name, n),
         error_of_solution<Cell, Orders>(cell_name, 2 * n)),
   ...);
}

TEST(Manufactured, Lines) { expect_convergence<Line, 1, 2>("line", 4); }
TEST(Manufactured, Triangles) { expect_convergence<Triangle, 1, 2, 3>("tri", 4); }
TEST(Manufactured, Quadrilaterals) { expect_convergence<Quadrilateral, 1, 2, 3>("quad", 4); }
TEST(Manufactured, Tetrahedra) { expect_convergence<Tetrahedron, 1, 2, 3>("tet", 3); }
TEST(Manufactured, Hexahedra) { expect_convergence<Hexahedron, 1, 2, 3>("hex", 3); }

}  // namespace
}  // namespace cementite::test
