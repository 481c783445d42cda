// The block preconditioners on flow and consolidation: their answers, and their iteration counts.

#include "navier_stokes/navier_stokes.hpp"
#include "parts/parts.hpp"
#include "porous_media/biot.hpp"
#include "solvers/systems.hpp"

namespace cementite::test {
namespace {

const SolverOptions by_blocks{.preconditioner = Preconditioning::block};

auto taylor_hood(const GridBase& grid) {
  return DofHandler(Grid<Triangle>(grid), Field{"velocity", Lagrange<2, 2>{}},
                    Field{"pressure", Lagrange<1>{}});
}

auto taylor_hood(const Context& parts, Index n, double side = 1) {
  return taylor_hood(generate_grid(parts, Shape::triangle, {n}, {0}, {side}));
}
using TaylorHood = decltype(taylor_hood(context(), 1));

// Flow linearised about a uniform wind, with a mass term. `sign` is that of the continuity
// equation.
struct Oseen {
  double viscosity = 1, mass = 0;
  Vec<2> wind = {};
  double sign = -1, pressure_mass = 0;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto v : cell.test_functions(field<0>)) {
        for (auto u : cell.trial_functions(field<0>)) {
          const auto inertia = mass * qp.shape_value(u) + dot(qp.shape_gradient(u), wind);
          Ke(v, u) += (viscosity * ddot(qp.shape_gradient(v), qp.shape_gradient(u)) +
                       dot(inertia, qp.shape_value(v))) *
                      qp.dV();
        }
        for (auto p : cell.trial_functions(field<1>))
          Ke(v, p) -= qp.shape_divergence(v) * qp.shape_value(p) * qp.dV();
      }
      for (auto q : cell.test_functions(field<1>)) {
        for (auto u : cell.trial_functions(field<0>))
          Ke(q, u) += sign * qp.shape_value(q) * qp.shape_divergence(u) * qp.dV();
        for (auto p : cell.trial_functions(field<1>))
          Ke(q, p) += pressure_mass * qp.shape_value(q) * qp.shape_value(p) * qp.dV();
      }
    }
  }
};

ConstraintHandler open_on_the_right(const DofHandlerBase& dofs) {
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"velocity", {"left", "top", "bottom"}, 0.0});
  return constraints;
}

template <class Dofs, class Routine>
CsrMatrix<> constrained_matrix(const Dofs& dofs, const ConstraintHandler& constraints,
                               const Routine& routine) {
  auto K = allocate_matrix(dofs, constraints);
  Assembler(dofs).assemble(routine, K);
  apply(constraints, K);
  return K;
}

// Solves for a known state, whose pressure has this size, and returns the iterations.
int iterations_to_known(const ConstraintHandler& constraints, const CsrMatrix<>& K,
                        LinearSolver<double> solver, double pressure = 1) {
  const DofHandlerBase& dofs = constraints.dof_handler();
  Vector<> exact(K.map()), f(K.map()), u(K.map());
  interpolate(
      dofs, "velocity",
      [](const Vec<2>& x) {
        return Vec<2>{std::sin(5 * x[1]), x[0] * x[1]};
      },
      exact);
  interpolate(
      dofs, "pressure", [&](const Vec<2>& x) { return pressure * std::cos(3 * x[0] + x[1]); },
      exact);
  apply_zero(constraints, exact);
  K.apply(exact, f);
  const SolveResult result = solver.solve(f, u);
  EXPECT_NE(result.solver, Solver::direct);
  axpby(-1, exact, 1, u);
  EXPECT_LT(norm(u), 1e-5 * norm(exact)) << result.method;
  return result.iterations;
}

template <class Dofs>
int iterations_for(const Dofs& dofs, const Oseen& flow, const SolverOptions& options = by_blocks) {
  const ConstraintHandler constraints = open_on_the_right(dofs);
  const CsrMatrix<> K = constrained_matrix(dofs, constraints, flow);
  return iterations_to_known(constraints, K, LinearSolver(K, options), flow.viscosity + flow.mass);
}

TEST(Blocks, IterationsDoNotGrowWithTheMeshTheMassOrTheWind) {
  for (const Index n : {16, 48}) {
    const TaylorHood dofs = taylor_hood(context(), n);
    for (const double sign : {-1, 1}) {
      for (const double mass : {0.0, 1e3, 1e8}) {
        EXPECT_LE(iterations_for(dofs, {1, mass, {}, sign}), 45) << n << ' ' << mass;
        EXPECT_LE(iterations_for(dofs, {1, mass, {50, 10}, sign}), 70) << n << ' ' << mass;
      }
    }
    EXPECT_LE(iterations_for(dofs, {1, 1e5}, {.solver = Solver::minres}), 90) << n;
  }
}

TEST(Blocks, OtherElements) {
  const auto grid = generate_grid<Triangle>(context(), {24, 24}, {0, 0}, {1, 1});
  const DofHandler constant(grid, Field{"velocity", Lagrange<2, 2>{}},
                            Field{"pressure", DiscontinuousLagrange<0>{}});
  EXPECT_LE(iterations_for(constant, {1, 0, {50, 10}}), 70);
  EXPECT_LE(iterations_for(constant, {1, 1e5}), 50);
}

TEST(Blocks, OnSeveralPartsAndWithPeriodicSides) {
  const MeshData mesh = generate_grid(context(), Shape::triangle, {8}, {0}, {1}).to_host();
  const auto check = [&](const Context& parts) {
    const TaylorHood dofs = taylor_hood(parts, 24);
    EXPECT_LE(iterations_for(dofs, {1, 100, {50, 10}}), 70);
    const GridBase torn(parts, mesh, scattered());
    EXPECT_LE(iterations_for(taylor_hood(torn), {1, 100, {20, 10}}), 70);
    ConstraintHandler constraints(dofs);
    constraints.add(Dirichlet{"velocity", "bottom", 0.0});
    constraints.add(Periodic{"velocity", {{"left", "right"}}});
    const CsrMatrix<> K = constrained_matrix(dofs, constraints, Oseen{1, 100, {50, 0}});
    EXPECT_LE(iterations_to_known(constraints, K, LinearSolver(K, by_blocks)), 80);
  };
  check(context());
  on_parts(3, check);
}

// Returns the most iterations of a Newton step in the lid-driven cavity, with water in SI units.
int cavity_iterations(bool pinned) {
  const double side = 0.01, speed = 0.01;
  const TaylorHood dofs = taylor_hood(context(), 32, side);
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"velocity", "top", Vec<2>{speed, 0}});
  constraints.add(Dirichlet{"velocity", {"left", "right", "bottom"}, 0.0});
  SolverOptions linear = by_blocks;
  if (pinned) {
    constraints.add(AffineConstraint{dof_at(dofs, "pressure", Vec<2>{side / 2, 0}), {}, 0});
  } else {
    linear.null_space = NullSpace::constants;
    linear.null_space_field = "pressure";
    linear.project_load = true;
  }
  auto K = allocate_matrix(dofs, constraints);
  auto u = allocate_vector(dofs);
  const auto assemble = [&](CsrMatrix<>& tangent, Vector<>& r, double) {
    Assembler(dofs).assemble(from_residual(NavierStokes{1000, 1e-3}, u), tangent, r);
  };
  const NewtonResult result = Newton(constraints, K, u, assemble, {.linear = linear}).solve();
  // Ghia, Ghia and Shin give -0.2058 at the centre for a Reynolds number of 100.
  const Index centre = dof_at(dofs, "velocity", Vec<2>{side / 2, side / 2});
  EXPECT_NEAR(u.to_host()[centre] / speed, -0.2058, 0.005);
  return result.most_linear_iterations;
}

TEST(Blocks, AnEnclosedFlowMayPinItsPressureOrDeclareItsNullSpace) {
  EXPECT_LE(cavity_iterations(false), 60);
  EXPECT_LE(cavity_iterations(true), 60);
}

TEST(Blocks, ConsolidationAtEveryTimeStep) {
  const TaylorHood dofs = taylor_hood(context(), 40, 10);
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"velocity", "bottom", 0.0});
  constraints.add(Dirichlet{"pressure", "top", 0.0});
  for (const double step : {1e-3, 1e3, 1e6, 1e10}) {
    const CsrMatrix<> K = constrained_matrix(dofs, constraints, Biot(Soil{}, step));
    EXPECT_LE(iterations_to_known(constraints, K, LinearSolver(K, by_blocks), 1e7), 45) << step;
  }
}

TEST(Blocks, AreComposedOfInversesOfTheUsersOwn) {
  const TaylorHood dofs = taylor_hood(context(), 24);
  const ConstraintHandler constraints = open_on_the_right(dofs);
  const CsrMatrix<> masses = constrained_matrix(dofs, constraints, Oseen{.pressure_mass = 1});
  const auto mass = std::make_shared<FieldAmg<>>(masses, "pressure");
  const auto iterations_with = [&](const CsrMatrix<>& K, BlockForm form, Solver method) {
    LinearSolver solver(K, {.solver = method});
    solver.set_preconditioner(std::make_shared<BlockPreconditioner<>>(
        K, form, std::vector<FieldBlock<>>{{"velocity"}, {"pressure", mass}}));
    return iterations_to_known(constraints, K, std::move(solver));
  };
  const CsrMatrix<> K = constrained_matrix(dofs, constraints, Oseen{});
  const int triangular = iterations_with(K, BlockForm::triangular, Solver::gmres);
  EXPECT_LE(triangular, 40);
  EXPECT_LE(3 * triangular, 2 * iterations_with(K, BlockForm::diagonal, Solver::minres));
  const CsrMatrix<> other = constrained_matrix(dofs, constraints, Oseen{.sign = 1});
  EXPECT_NEAR(iterations_with(other, BlockForm::triangular, Solver::gmres), triangular, 1);

  const auto compose = [&](const std::vector<FieldBlock<>>& blocks) {
    (void)BlockPreconditioner(K, BlockForm::triangular, blocks);
  };
  expect_error<InputError>([&] { compose({{"velocity"}}); }, {"'pressure' has 0 blocks"});
  expect_error<InputError>([&] { compose({{"velocity"}, {"p"}}); }, {"'p'", "pressure"});
  expect_error<InputError>([&] { (void)FieldAmg(K, "pressure"); }, {"positive diagonal"});
}

TEST(Blocks, APreconditionerOfTheUsersOwnServesInAnyUnits) {
  const TaylorHood dofs = taylor_hood(context(), 16);
  const ConstraintHandler constraints = open_on_the_right(dofs);
  const CsrMatrix<> K = constrained_matrix(dofs, constraints, Oseen{1e21});
  LinearSolver solver(K, {.solver = Solver::gmres});
  solver.set_preconditioner(std::make_shared<BlockPreconditioner<>>(K, BlockForm::triangular));
  EXPECT_LE(iterations_to_known(constraints, K, std::move(solver), 1e21), 45);
}

// Water at 1 bar: the rounding errors of the pressure drive a flow of a few nanometres a second.
TEST(Blocks, ASlowFlowIsNotLostBesideALargePressure) {
  const TaylorHood dofs = taylor_hood(context(), 20);
  const auto solve_with_lid = [&](double speed) {
    ConstraintHandler constraints(dofs);
    constraints.add(Dirichlet{"velocity", "top", Vec<2>{speed, 0}});
    constraints.add(Dirichlet{"velocity", {"left", "right", "bottom"}, 0.0});
    constraints.add(AffineConstraint{dof_at(dofs, "pressure", Vec<2>{0.5, 0}), {}, 1e5});
    auto K = allocate_matrix(dofs, constraints);
    auto f = allocate_vector(dofs), u = allocate_vector(dofs);
    Assembler(dofs).assemble(Oseen{1e-3}, K);
    apply(constraints, K, f);
    return solve(K, f, u, {.throw_on_failure = false});
  };
  EXPECT_TRUE(solve_with_lid(0).converged);
  EXPECT_TRUE(solve_with_lid(1).converged);
  EXPECT_EQ(solve_with_lid(3e-7).stop, Stop::ill_conditioned);
}

TEST(Blocks, AFailedNewtonStepGivesTheSolversCause) {
  const TaylorHood dofs = taylor_hood(context(), 6);
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"velocity", "top", Vec<2>{1, 0}});
  constraints.add(Dirichlet{"velocity", {"left", "right", "bottom"}, 0.0});
  auto K = allocate_matrix(dofs, constraints);
  auto u = allocate_vector(dofs);
  const auto assemble = [&](CsrMatrix<>& tangent, Vector<>& r, double) {
    Assembler(dofs).assemble(from_residual(NavierStokes{1, 0.1}, u), tangent, r);
  };
  const NewtonResult result =
      Newton(constraints, K, u, assemble, {.throw_on_failure = false}).solve();
  EXPECT_EQ(result.stop, NewtonStop::linear_solve);
  EXPECT_TRUE(holds(result.message, "pressure")) << result.message;
  EXPECT_FALSE(holds(result.message, "buckles")) << result.message;
}

}  // namespace
}  // namespace cementite::test
