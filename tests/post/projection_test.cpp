#include "cementite/core/symmetric_tensor.hpp"
#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/grid/generate.hpp"
#include "cementite/fem/post/error_norms.hpp"
#include "cementite/fem/post/l2_projector.hpp"
#include "cementite/fem/post/probes.hpp"
#include "cementite/fem/readers/read_grid.hpp"
#include "cementite/fem/solvers/solve.hpp"
#include "dofs/meshes.hpp"
#include "support/fields.hpp"

namespace cementite::test {

template <int Dim, int... Components>
using AnyDofs = DofHandler<Grid<AnyCell<Dim>>, AnyInterpolation<Components>...>;

struct UnitHeat {
  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        fe(i) += qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += dot(qp.shape_gradient(i), qp.shape_gradient(j)) * qp.dV();
        }
      }
    }
  }
};

struct HeatFlux {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp) const {
    return -qp.function_gradient(u);
  }
};

struct Strain {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION SymmetricTensor<3> operator()(const Cell&, const Point& qp) const {
    return to_symmetric(qp.function_gradient(u));
  }
};

struct FieldValue {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return qp.function_value(u);
  }
};

struct Hardening {
  float plastic = 0;
  Tensor<2> stress = {};
};

struct StressOf {
  KOKKOS_FUNCTION Tensor<2> operator()(const Hardening& state) const { return state.stress; }
};

struct PlasticOf {
  KOKKOS_FUNCTION float operator()(const Hardening& state) const { return state.plastic; }
};

struct Zero {
  KOKKOS_FUNCTION double operator()(const Vec<3>&) const { return 0; }
};

struct Square {
  KOKKOS_FUNCTION double operator()(const Vec<2>& x) const { return x[0] * x[0]; }
};

struct SquareGradient {
  KOKKOS_FUNCTION Vec<2> operator()(const Vec<2>& x) const { return {2 * x[0], 0}; }
};

struct Shear {
  KOKKOS_FUNCTION Vec<2> operator()(const Vec<2>& x) const { return {x[1], 2}; }
};

struct ShearGradient {
  KOKKOS_FUNCTION Tensor<2> operator()(const Vec<2>&) const { return {{{0, 1}, {0, 0}}}; }
};

namespace {

TEST(Projection, MatchesFerritesHeatFlux) {
  const auto grid = generate_grid<Quadrilateral>(context(), {20, 20});
  const AnyDofs<2, 1> dofs(Dofs(grid, {{"u"}}));
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", {"left", "right", "top", "bottom"}, 0.0});
  auto K = allocate_matrix(dofs, constraints);
  auto f = allocate_vector(dofs);
  const Assembler assembler(dofs, QuadratureRule<2>{});
  assembler.assemble(UnitHeat{}, K, f);
  apply(constraints, K, f);
  const auto u = solve(K, f, {.rtol = 1e-12});

  PointData<Vec<2>> flux(assembler);
  flux.fill(dofs, HeatFlux{u.view()});
  const L2Projector projector(grid);
  const Probes probe(grid, std::vector<Vec<2>>{{0.33, 0.75}});
  expect_reference("l2_flux", "u_at_point", probe.values(dofs, u)[0]);
  for (const auto& q : {projector.project(flux), projector.project(dofs, HeatFlux{u.view()})}) {
    const std::vector<Vec<2>> nodal = Probes::at_nodes(grid).values(q);
    double largest = 0;
    for (const Vec<2>& value : nodal) largest = std::max(largest, value[0]);
    expect_reference("l2_flux", "n_nodes", q.values.size() / 2.0);
    expect_reference("l2_flux", "q_norm", norm(q.values));
    expect_reference("l2_flux", "qx_max", largest);
    expect_reference("l2_flux", "qx_at_point", probe.values(q)[0][0]);
    expect_reference("l2_flux", "qy_at_point", probe.values(q)[0][1]);
  }
}

template <int Dim>
void expect_reproduction(const GridBase& grid, const FieldInfo& field, int degree) {
  const AnyDofs<Dim, 1> dofs(Dofs(grid, {field}));
  const auto u = sample_polynomials(dofs, degree);
  const auto found = L2Projector(grid, AnyInterpolation<>{field.family, field.order})
                         .project(dofs, FieldValue{u.view()});
  const auto values = found.values.to_host(),
             exact = sample_polynomials(found.dofs, degree).to_host();
  for (std::size_t k = 0; k < exact.size(); ++k) ASSERT_NEAR(values[k], exact[k], 1e-8);
}

TEST(Projection, ReproducesPolynomialsWithEveryInterpolation) {
  for (const CellKind kind : all_cell_kinds()) {
    if (kind.geometry != CellGeometry::linear) continue;
    const GridBase grid(context(), distorted(generate_grid(context(), kind, {2}).to_host(), 0.05));
    for (const FieldInfo& field : all_fields(kind.shape, 1)) {
      SCOPED_TRACE(detail::text(name(kind), ' ', name(field.family), field.order));
      if (grid.dimension() == 1) expect_reproduction<1>(grid, field, 5);
      if (grid.dimension() == 2) expect_reproduction<2>(grid, field, 5);
      if (grid.dimension() == 3) expect_reproduction<3>(grid, field, 5);
    }
  }
  expect_reproduction<3>(one_cell({Shape::triangle, CellGeometry::quadratic}, 3, 0.1),
                         {"u", Family::lagrange, 2}, 2);
}

// The integral of u squared is u . M u, so a finer rule must not change it.
TEST(Projection, HasAnExactRuleOnCurvedCells) {
  for (const CellKind kind : all_cell_kinds()) {
    if (reference_shape(kind.shape).dim != 3) continue;
    const GridBase grid(context(), distorted(one_cell(kind, 3).to_host(), 0.02));
    for (const int order : {1, 2}) {
      const AnyDofs<3, 1> dofs(Dofs(grid, {{"u", Family::lagrange, order}}));
      std::vector<double> values(dofs.ndofs());
      for (std::size_t k = 0; k < values.size(); ++k)
        values[k] = std::sin(static_cast<double>(k * k));
      const Vector<double> u(dofs.map(), values);
      const CustomQuadrature fine{{kind.shape, collapsed_gauss_points(kind.shape, 7)}};
      const L2Projector projector(grid, AnyInterpolation<>{Family::lagrange, order});
      EXPECT_NEAR(l2_error(dofs, u, Zero{}, projector.quadrature()),
                  l2_error(dofs, u, Zero{}, fine), 1e-13)
          << name(kind) << ' ' << order;
    }
  }
}

TEST(Projection, RecoversALinearStrainOnAMixedGridAndFollowsItsNodes) {
  auto grid = read_grid<3>(context(), data_path("meshes/hybrid-o2-complete-v41-bin.msh"));
  const AnyDofs<3, 3> dofs(Dofs(grid, {{"u", Family::lagrange, 2, 3}}));
  const L2Projector projector(grid);
  for (int round = 0; round < 2; ++round) {
    const auto u = sample_polynomials(dofs);
    const auto strains = Probes::at_nodes(grid).values(projector.project(dofs, Strain{u.view()}));
    const std::vector<double> x = grid.to_host().coordinates;
    for (std::size_t k = 0; k < 9 * strains.size(); ++k) {
      const int i = static_cast<int>(k % 3), j = static_cast<int>(k / 3 % 3);
      const double exact = polynomial_slopes[j] * polynomial(&x[k / 9 * 3], 3, 1, i) +
                           polynomial_slopes[i] * polynomial(&x[k / 9 * 3], 3, 1, j);
      ASSERT_NEAR(strains[k / 9](i, j), exact, 1e-8);
    }
    grid.transform_coordinates([](const Vec<3>& p) { return Vec<3>{2 * p[0], p[1], p[2] + p[0]}; });
  }
}

TEST(Projection, TakesAFunctionOfTheStateOnACellSet) {
  const GridBase grid = read_grid(context(), data_path("meshes/overlap-v41.msh"));
  const AnyDofs<2, 1> dofs(Dofs(grid, {{"u"}}));
  const PointData<Hardening> state(Assembler(dofs, grid.cell_set("steel")),
                                   {0.5F, {{{1, 2}, {3, 4}}}});
  const L2Projector projector(grid, Lagrange<2>{}, "steel");
  const Probes nodes = Probes::at_nodes(grid, "steel");
  const auto stress = nodes.values(projector.project(state, StressOf{}));
  const auto plastic = nodes.values(projector.project(state, PlasticOf{}));
  ASSERT_LT(nodes.outside().size(), stress.size());
  for (Index n = 0; n < nodes.size(); ++n) {
    if (nodes.cells()[n] < 0) continue;
    for (int k = 0; k < 4; ++k) EXPECT_NEAR(stress[n][k / 2][k % 2], k + 1, 1e-9);
    EXPECT_FLOAT_EQ(plastic[n], 0.5F);
  }
  expect_error<InputError>([&] { (void)L2Projector(grid).project(state, StressOf{}); },
                           {"quadrilateral", "cell set"});
}

TEST(Projection, RefusesWhatItCannotProject) {
  GridBase grid = generate_grid(context(), Shape::triangle, {2});
  grid.add_cell_set("some", {0, 1});
  const AnyDofs<2, 1> dofs(Dofs(grid, {{"u"}}));
  const AnyDofs<2, 1> part(Dofs(grid, {{"u", Family::lagrange, 1, 1, "some"}}));
  const auto u = sample_polynomials(part);
  const PointData<double> centres(Assembler(dofs, QuadratureRule<1>{}), 1.0);
  const PointData<double> broken(Assembler(dofs, QuadratureRule<1>{}), std::nan(""));
  const L2Projector linear(grid);
  EXPECT_NEAR(minimum(linear.project(centres).values), 1, 1e-10);
  expect_error<InputError>([&] { (void)L2Projector(grid, Lagrange<2>{}).project(centres); },
                           {"triangle", "too few", "order 2"});
  expect_error<InputError>([&] { (void)linear.project(broken); }, {"cell 0", "not finite"});
  expect_error<InputError>([&] { (void)linear.project(part, FieldValue{u.view()}); },
                           {"cell 2", "no dofs", "cell set"});
  expect_error<InputError>([&] { (void)L2Projector(one_cell(Shape::line, 1)).project(centres); },
                           {"another grid"});
}

// Interpolating x^2 on cells of width h leaves h^2 / sqrt(30) and h / sqrt(3).
TEST(ErrorNorms, MatchTheInterpolationErrorOfAParabola) {
  for (const Shape shape : {Shape::triangle, Shape::quadrilateral}) {
    const AnyDofs<2, 1> dofs(Dofs(generate_grid(context(), shape, {4}, {0}, {1}), {{"u"}}));
    std::vector<double> values;
    const std::vector<double> x = dofs.dof_coordinates();
    for (std::size_t k = 0; k < x.size(); k += 2) values.push_back(x[k] * x[k]);
    const Vector<double> u(dofs.map(), values);
    EXPECT_NEAR(l2_error(dofs, u, Square{}), 1 / (16 * std::sqrt(30)), 1e-14);
    EXPECT_NEAR(h1_error(dofs, u, SquareGradient{}), 1 / (4 * std::sqrt(3)), 1e-14);
    if (shape == Shape::triangle) continue;
    EXPECT_NEAR(l2_error(dofs, u, Square{}, QuadratureRule<1>{}), 1.0 / 64, 1e-14);
  }
}

TEST(ErrorNorms, CoverAVectorFieldWhereItLives) {
  GridBase grid = generate_grid(context(), Shape::quadrilateral, {2, 1}, {0, 0}, {2, 1});
  grid.add_cell_set("right", {1});
  const AnyDofs<2, 1, 2> dofs(Dofs(grid, {{"p"}, {"v", Family::lagrange, 2, 2, "right"}}));
  Vector<float> u(dofs.map());
  u.fill(1);
  EXPECT_NEAR(l2_error(dofs, u, field<1>, Shear{}), std::sqrt(1.0 / 3 + 1), 1e-14);
  EXPECT_NEAR(h1_error(dofs, u, field<1>, ShearGradient{}), 1, 1e-14);
  const Vector<float> other(Dofs(grid, {{"p"}}).map());
  expect_error([&] { l2_error(dofs, other, field<1>, Shear{}); }, {"solution"});
}

}  // namespace
}  // namespace cementite::test
