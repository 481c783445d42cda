// Gradients of a nonlinear, unsymmetric problem by each kind of parameter, under each kind of
// constraint.

#include "adjoint/expect_gradient.hpp"
#include "dofs/meshes.hpp"

namespace cementite::test {
namespace steady {

using Mesh = Grid<AnyCell<2>>;
using Dofs = DofHandler<Mesh, AnyInterpolation<>>;

struct Transport {
  NumberParameter<Vec<2>>::View wind;
  CellParameter<>::View conductivity;
  FieldParameter<>::View source;

  template <class Cell, class Point, class Solution, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& u,
                                  Vector& fe) const {
    const auto flux = conductivity(qp) * (1 + u.value() * u.value()) * u.gradient();
    const auto gain = source(qp) * (1 + qp.position()[0]) - dot(wind(qp), u.gradient());
    for (auto i : cell.test_functions()) {
      fe(i) += dot(flux, qp.shape_gradient(i)) * qp.dV();
      fe(i) -= gain * qp.shape_value(i) * qp.dV();
    }
  }
};

struct Outflow {
  NumberParameter<Vec<2>>::View wind;
  FieldParameter<>::View source;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& u) const {
    return (pow(dot(wind(qp), qp.normal()), 2) + source(qp)) * u.value() * u.value();
  }
};

struct Misfit {
  FieldParameter<>::View source;
  VectorView<const double> plain;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& u) const {
    const auto error = u.gradient() - qp.function_gradient(plain);
    return dot(error, error) + pow(u.value(), 4) +
           0.01 * dot(source.gradient(qp), source.gradient(qp));
  }
};

struct Problem {
  explicit Problem(const GridBase& given, int order = 2)
      : grid(given), dh(grid, Field{"u", AnyInterpolation<>{Family::lagrange, order}}) {
    interpolate(
        nodes, "s", [](const Vec<2>& x) { return 2 + x[0] * x[1]; }, source.values());
    interpolate(
        dh, "u", [](const Vec<2>& x) { return x[1] * x[1]; }, measured);
  }

  void add_terms(ReducedFunctional<true>& J) const {
    const Assembler cells(dh);
    const FacetAssembler outlet(dh, "outlet");
    J.add_residual(cells, Transport{wind.view(), conductivity.view(), source.view()});
    J.add_energy(outlet, Outflow{wind.view(), source.view()});
    J.add_objective(cells, Misfit{source.view(), measured.view()});
    J.add_objective(outlet, Outflow{wind.view(), source.view()},
                    [](const auto& x, int) { return sqrt(x); });
  }

  Mesh grid;
  Dofs dh, nodes{grid, Field{"s", AnyInterpolation<>{Family::lagrange, 1}}};
  ConstraintHandler ch{dh};
  NumberParameter<Vec<2>> wind{grid.context(), {1.5, -0.5}};
  CellParameter<> conductivity{grid, 0.7};
  FieldParameter<> source{nodes};
  Vector<double> measured{dh.map()};
  DirichletParameter inlet{
      ch, Dirichlet{"u", "left", [](const Vec<2>& x) { return 1 + x[1] * (1 - x[1]); }}};
};

// The outlet has two facets of the cell in a corner.
Grid<Quadrilateral> square(const Context& context, Index n) {
  auto grid = generate_grid<Quadrilateral>(context, {n, n}, {0, 0}, {1, 1});
  grid.add_boundary_facet_set("outlet", [](const Vec<2>& x) { return x[0] > 0.49; });
  return grid;
}

TEST(SteadyGradient, HoldsForEachKindOfParameterOnAScrambledCurvedMesh) {
  const MeshData mesh =
      scrambled(generate_grid<Triangle>(context(), {4, 3}, {0, 0}, {1, 1}).to_host());
  on_one_and_three([&](const Context& parts) {
    Mesh grid(with_geometry(GridBase(parts, mesh), CellGeometry::quadratic));
    grid.add_facet_set("left", [](const Vec<2>& x) { return x[0] < 1e-9; });
    grid.add_boundary_facet_set("outlet", [](const Vec<2>& x) { return x[0] > 0.49; });
    grid.transform_coordinates([](const Vec<2>& x) {
      return Vec<2>{x[0] + 0.1 * sin(3 * x[1]), x[1] * (1 + 0.3 * x[0] * x[0])};
    });
    const Problem p(grid);
    const ShapeParameter shape(DofHandler(grid, Field{"x", Lagrange<2, 2>{}}));
    ReducedFunctional J(p.ch, p.wind, p.conductivity, p.source, p.inlet, shape);
    p.add_terms(J);
    const std::vector<double> before = J.parameter_list();
    expect_gradients(J, 1e-2, p.wind, p.conductivity, p.source, p.inlet, shape);
    EXPECT_EQ(J.parameter_list(), before);

    // The form for an optimiser on the host.
    std::vector<double> x = before, slopes(x.size());
    x[1] = -0.25;
    const double value = J(x, slopes);
    EXPECT_EQ(p.wind.value()[1], -0.25);
    const FunctionalGradient gradient = J.gradient();
    EXPECT_NEAR(gradient.value, value, 1e-10);
    EXPECT_NEAR(gradient[p.wind][1], slopes[1], 1e-9);
    const double by_cells = std::accumulate(slopes.begin() + 2, slopes.begin() + 26, 0.0);
    EXPECT_NEAR(sum(gradient[p.conductivity]), by_cells, 1e-9);
  });
}

void expect_under_constraints(const Problem& p, const SolverOptions& linear = {}) {
  ReducedFunctional<true> J(p.ch, {.newton = {.linear = linear}}, p.conductivity, p.inlet);
  p.add_terms(J);
  expect_gradients(J, 1e-2, p.conductivity, p.inlet);
  EXPECT_EQ(J.work().adjoint_solves, 1);
  if (linear.solver != Solver::direct) return;
  EXPECT_EQ(J.work().reused_setups, 1);
  EXPECT_LE(J.work().adjoint_iterations, 4);
}

TEST(SteadyGradient, HoldsUnderPeriodicAffineAndOverlappingConstraints) {
  on_one_and_three([](const Context& parts) {
    Problem p(square(parts, 4));
    const auto at = [&](double x, double y) { return dof_at(p.dh, "u", Vec<2>{x, y}); };
    p.grid.add_node_set("pin", [](const Vec<2>& x) { return x[0] + abs(x[1] - 0.25) < 1e-9; });
    p.ch.add(Dirichlet{"u", "pin", 1.1});
    p.ch.add(Periodic{"u", {{"bottom", "top"}}});
    p.ch.add(AffineConstraint{at(1, 0.5), {{at(0, 0.75), 0.4}, {at(0.5, 0.5), 0.3}}, 0.2});
    expect_under_constraints(p, {.solver = Solver::direct});
    expect_under_constraints(p, {.solver = Solver::gmres, .preconditioner = Preconditioning::amg});
  });
}

TEST(SteadyGradient, HoldsUnderADenseConstraint) {
  on_one_and_three([](const Context& parts) {
    Problem p(square(parts, 32), 1);
    AffineConstraint mean{dof_at(p.dh, "u", Vec<2>{1, 0.5})};
    for (Index dof = 0; dof < p.dh.ndofs(); ++dof) {
      if (dof != mean.dof) mean.masters.push_back({dof, 1.0 / 1200});
    }
    p.ch.add(mean);  // more than 1000 masters make it dense
    expect_under_constraints(p);
  });
}

TEST(SteadyGradient, HoldsWithHangingNodes) {
  on_one_and_three([](const Context& parts) {
    const auto coarse = square(parts, 4);
    std::vector<Mark> marks(coarse.n_cells(), Mark::keep);
    for (Index cell = 0; cell < coarse.n_cells(); ++cell) {
      if (coarse.global_cell(cell) % 5 == 0) marks[cell] = Mark::refine;
    }
    const Problem p(adapt(coarse, CellData<Mark>(coarse, marks)));
    expect_under_constraints(p);
    expect_error<InputError>(
        [&] {
          ShapeParameter(DofHandler(p.grid, Field{"x", Lagrange<1, 2>{}}));
        },
        {"shape"});
  });
}

TEST(SteadyGradient, RefusesWhatItCannotDifferentiate) {
  on_one_and_three([](const Context& parts) {
    const Problem p(square(parts, 3));
    const auto refuses = [&](Functional& J, const std::string& cause) {
      expect_error<Error>([&] { static_cast<void>(J.gradient()); }, {cause});
    };
    const CellParameter unread(p.grid, 1.0);
    ReducedFunctional<true> with_unread(p.ch, unread);
    p.add_terms(with_unread);
    refuses(with_unread, "no term holds");

    ReducedFunctional<true> J(p.ch, p.wind);
    refuses(J, "no term holds");
    p.add_terms(J);
    expect_error<InputError>([&] { static_cast<void>(J.gradient()[unread]); }, {"not a parameter"});
    J.add_objective(Assembler(p.dh), Misfit{p.source.view(), J.solution().view()});
    refuses(J, "view of the functional's solution");

    ReducedFunctional<true> on_host(p.ch, p.wind);
    p.add_terms(on_host);
    on_host.add_load(p.measured, [&](double) { return p.wind.value()[0]; });
    refuses(on_host, "on the host");

    ReducedFunctional<true> not_linear(p.ch, {.linear = true}, p.wind);
    p.add_terms(not_linear);
    refuses(not_linear, "must be linear");

    ReducedFunctional<true> hasty(
        p.ch, {.newton = {.max_iterations = 1, .throw_on_failure = false}}, p.wind);
    p.add_terms(hasty);
    refuses(hasty, "did not converge");

    expect_error<InputError>([&] { ReducedFunctional(ConstraintHandler(p.dh), p.inlet); },
                             {"another constraint handler"});
    expect_error<InputError>(
        [&] {
          ShapeParameter(DofHandler(p.grid, Field{"x", Lagrange<2, 2>{}}));
        },
        {"other nodes"});
  });
}

TEST(TaylorTest, FailsForAGradientThatIsWrongByAThousandth) {
  const Problem p(square(context(), 3));
  ReducedFunctional<true> J(p.ch, p.conductivity);
  p.add_terms(J);
  J.add_objective(p.measured, [](const auto& x, int) { return 1e3 * (x + 1e-3 * value_of(x)); });
  const TaylorTest found = taylor_test(J);
  EXPECT_FALSE(found.passed);
  EXPECT_NEAR(found.error, 1e-3, 2e-4);
}

}  // namespace steady
}  // namespace cementite::test
