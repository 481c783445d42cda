// Gradients of compliances and eigenvalues in SI units, with and without a matrix.

#include "adjoint/expect_gradient.hpp"

namespace cementite::test {
namespace symmetric_problems {

constexpr double steel = 2e11, thickness = 1e-2;

struct Strain {
  CellParameter<>::View density;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& u) const {
    const auto strain = u.symmetric_gradient();
    return steel / 2 * pow(density(qp), 3) * ddot(strain, strain);
  }
};

struct StrainPhysics {
  static constexpr bool symmetric = true;
  CellDataView<const double> density;

  template <class Cell, class Point>
  KOKKOS_FUNCTION auto operator()(const Cell& cell, const Point&, const Vec<3>&,
                                  const Tensor<3>& gradient) const {
    return Flux{Absent{}, steel * pow(density[cell.id()], 3) * cementite::symmetric(gradient)};
  }
};

struct Inertia {
  CellParameter<>::View density;
  double quartic = 0;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& u) const {
    const auto square = dot(u.value(), u.value());
    return 7800.0 / 2 * density(qp) * square * (1 + quartic * square);
  }
};

// A square bar of a material without lateral contraction.
struct Bar {
  explicit Bar(const Context& context)
      : grid(
            generate_grid<Hexahedron>(context, {6, 2, 2}, {0, 0, 0}, {0.1, thickness, thickness})) {
    ch.add(Dirichlet{"u", "left", 0.0});
    add_point_load(dh, "u", Vec<3>{0.1, 0, 0}, Vec<3>{0, 0, 10}, f);
    add_point_load(dh, "u", Vec<3>{0.05, 0, 0}, Vec<3>{0, 1, 1}, probe);
  }

  Grid<Hexahedron> grid;
  DofHandler<Grid<Hexahedron>, Lagrange<1, 3>> dh{grid, Field{"u", Lagrange<1, 3>{}}};
  Assembler<decltype(dh)> cells{dh};
  ConstraintHandler ch{dh};
  Vector<double> f{dh.map()}, probe{dh.map()};
  CellParameter<> density{grid, 0.5};
  ShapeParameter shape{dh};
};

TEST(SymmetricGradient, NeedsNoSolveForAComplianceAndOtherwiseReusesThePreconditioner) {
  on_one_and_three([](const Context& parts) {
    const Bar bar(parts);
    const bool linear = parts.communicator().size() > 1;  // either way gives the same
    const SolverOptions multigrid{.solver = Solver::cg, .preconditioner = Preconditioning::amg};
    ReducedFunctional J(bar.ch, {.linear = linear, .newton = {.linear = multigrid}}, bar.density,
                        bar.shape);
    J.add_energy(bar.cells, Strain{bar.density.view()});
    J.add_load(bar.f);
    J.add_objective(bar.f);

    // Under a point load, the compliance goes with density^-3 and with 1 / size.
    const FunctionalGradient found = J.gradient();
    EXPECT_EQ(J.work().adjoint_solves, 0);
    EXPECT_NEAR(dot(found[bar.density], bar.density.values()) / found.value, -3, 1e-8);
    EXPECT_NEAR(dot(found[bar.shape], bar.shape.values()) / found.value, -1, 1e-8);

    J.add_objective(bar.probe);
    expect_gradients(J, 1e-2, bar.density, bar.shape);
    EXPECT_EQ(J.work().reused_setups, 1);
  });
}

TEST(SymmetricGradient, HoldsWithoutAMatrixAndRefusesAStaleOperator) {
  on_one_and_three([](const Context& parts) {
    Bar bar(parts);
    const DirichletParameter end(bar.ch, Dirichlet{"u", "right", 1e-6, {0}});
    const CellData<double> copy = bar.density.values();
    const MatrixFree A(bar.dh, StrainPhysics{bar.density.values().view()});
    const MatrixFree stale(bar.dh, StrainPhysics{copy.view()});
    Vector<double> unused(bar.dh.map()), other = unused;
    const auto K = constrain(bar.ch, A, unused), K_stale = constrain(bar.ch, stale, other);
    ReducedFunctional<true> J(bar.ch, bar.density, end);
    J.add_energy(bar.cells, Strain{bar.density.view()});
    J.add_load(bar.f);
    J.add_objective(bar.probe, [](const auto& x, int) { return x * x; });
    const double assembled = J.value();
    J.set_solver(LinearSolver(K));
    EXPECT_NEAR(J.value() / assembled, 1, 1e-8);
    expect_gradients(J, 1e-2, bar.density);
    EXPECT_LT(taylor_test(J, end, 1).error, 1e-6);

    J.set_solver(LinearSolver(K_stale));
    bar.density.values().fill(0.501);
    expect_error<InputError>([&] { J.value(); }, {"constrained tangent"});
  });
}

TEST(EigenvalueGradient, HoldsForASimpleEigenvalueAndForTheMeanOfARepeatedOne) {
  on_one_and_three([](const Context& parts) {
    const Bar bar(parts);
    const auto with = [&](const EigenvalueOptions& options, double quartic, const auto& check) {
      EigenvalueFunctional J(bar.ch, options, bar.density, bar.shape);
      J.add_stiffness(bar.cells, Strain{bar.density.view()});
      J.add_mass(bar.cells, Inertia{bar.density.view(), quartic});
      check(J);
    };
    const auto holds = [&](Functional& J) {
      const FunctionalGradient found = J.gradient();
      EXPECT_NEAR(dot(found[bar.density], bar.density.values()) / found.value, 2, 1e-6);
      EXPECT_NEAR(dot(found[bar.shape], bar.shape.values()) / found.value, -2, 1e-6);
      const TaylorTest all = taylor_test(J);
      EXPECT_LT(all.error, 1e-5);
    };
    const auto refuses = [](const std::string& cause) {
      return [cause](Functional& J) {
        expect_error<InputError>([&] { static_cast<void>(J.gradient()); }, {cause});
      };
    };
    with({.count = 2}, 0, holds);  // the bar bends alike in two directions
    with({}, 0, refuses("0 and 1 are both"));
    with({.first = 1}, 0, refuses("0 and 1 are both"));
    with({.count = 2}, 1, refuses("not quadratic"));
    Vector<double> x = bar.shape.values();
    interpolate(
        bar.dh, "u",
        [](const Vec<3>& y) {
          return Vec<3>{y[0], y[1], 1.5 * y[2]};
        },
        x);
    ShapeParameter(bar.shape).set(x);
    with({.first = 1}, 0, holds);
  });
}

}  // namespace symmetric_problems
}  // namespace cementite::test
