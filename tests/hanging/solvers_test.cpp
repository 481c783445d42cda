#include "hanging/problems.hpp"
#include "support/stokes.hpp"

namespace cementite::test {
namespace {

TEST(HangingSolvers, RefuseASystemThatIgnoresTheHangingNodes) {
  const ScalarDofs dofs =
      any_dofs<3>(refined_at_random(generate_grid(context(), Shape::hexahedron, {3}), 1), 1);
  auto K = allocate_matrix(dofs);
  auto f = allocate_vector(dofs);
  diffuse(dofs, 1, allocate_vector(dofs), K, f);
  expect_error([&] { static_cast<void>(solve(K, f)); }, {"hanging nodes", "apply(ch, K, f)"});
  expect_error([&] { static_cast<void>(solve(*free_diffusion(dofs), f)); }, {"constrain("});
  expect_error([&] { lowest_modes(K, K, 1); }, {"hanging nodes", "lowest_modes"});
}

TEST(HangingSolvers, TakeAMatrixFreeOperator) {
  on_one_and_three([](const Context& parts) {
    const GridBase grid = refined_at_random(generate_grid(parts, Shape::hexahedron, {4}), 1);
    for (const int order : {1, 2}) {
      const ScalarDofs dofs = any_dofs<3>(grid, order);
      ConstraintHandler ch(dofs);
      ch.add(Dirichlet{"u", "left", 2.0});
      auto K = allocate_matrix(dofs);
      auto f = allocate_vector(dofs);
      diffuse(dofs, 1, allocate_vector(dofs), K, f);
      auto load = f;
      apply(ch, K, f);
      const auto A = free_diffusion(dofs);
      auto u = allocate_vector(dofs);
      const SolveResult result = solve(constrain(ch, *A, load), load, u,
                                       {.rtol = 1e-11, .preconditioner = Preconditioning::amg});
      EXPECT_LT(result.iterations, 30);
      EXPECT_LT(largest_difference(u, solve(K, f, {.rtol = 1e-11})), 1e-8);
    }
  });
}

TEST(HangingSolvers, FindTheModesOfTheContinuousField) {
  const ScalarDofs dofs =
      any_dofs<3>(refined_at_random(generate_grid(context(), Shape::hexahedron, {3}), 1), 2);
  auto K = allocate_matrix(dofs), M = K;
  auto f = allocate_vector(dofs);
  diffuse(dofs, 1, allocate_vector(dofs), M, f);
  conduct(dofs, 0, K, f);
  add_matrices(-1, K, 1, M);
  const Modes modes = lowest_modes(ConstraintHandler(dofs), K, M, 2);
  const double exact = std::numbers::pi * std::numbers::pi / 4;
  EXPECT_GT(modes.eigenvalues[1], exact);
  EXPECT_LT(modes.eigenvalues[1], 1.002 * exact);
}

TEST(HangingSolvers, LumpTheMassOfHangingNodesForExplicitSteps) {
  on_one_and_three([](const Context& parts) {
    const DofHandlerBase dofs =
        scalar_dofs(refined_at_random(generate_grid(parts, Shape::quadrilateral, {6}), 2), 2);
    auto K = allocate_matrix(dofs);
    auto mass = allocate_vector(dofs);
    conduct(dofs, 1, K, mass);
    constexpr double omega = std::numbers::pi / 2;
    auto u = interpolant(dofs, [](const Vec<3>& x) { return std::sin(omega * x[0]); });
    auto v = allocate_vector(dofs), expected = u;
    axpby(0, u, std::cos(omega * 1.5), expected);
    CentralDifferences(ConstraintHandler(dofs), mass, u, v, [&](Vector<double>& r, double) {
      K.apply(u, r);
    }).advance(1.5);
    EXPECT_LT(largest_difference(u, expected), 1e-3);
  });
}

// u = x + t solves u' - div grad u = 1, and u = x + t^2 / 2 the same with u''.
TEST(HangingSolvers, StepInTimeAndRefuseTheMatricesOfAnotherGrid) {
  GridBase grid = scrambled_box(context(), Shape::hexahedron, 2);
  ScalarDofs dofs = any_dofs<3>(refined_at_random(grid, 1, 3), 2);
  auto K = allocate_matrix(dofs), M = K;
  auto f = allocate_vector(dofs);
  const auto assemble = [&] {
    diffuse(dofs, 1, allocate_vector(dofs), M, f);
    conduct(dofs, 1, K, f);
    add_matrices(-1, K, 1, M);
  };
  assemble();
  const auto plane = [&](double shift) {
    return interpolant(dofs, [=](const Vec<3>& x) { return x[0] + shift; });
  };
  ConstraintHandler rising(dofs), falling(dofs);
  rising.add(Dirichlet{"u", "boundary", [](const Vec<3>& x, double t) { return x[0] + t; }});
  falling.add(
      Dirichlet{"u", "boundary", [](const Vec<3>& x, double t) { return x[0] + t * t / 2; }});
  auto u = plane(0), w = u, v = allocate_vector(dofs);
  ThetaMethod theta(rising, M, K, f, u);
  Newmark newmark(falling, M, K, f, w, v);
  for (int step = 0; step < 2; ++step) {
    theta.step(0.5);
    newmark.step(0.5);
  }
  EXPECT_LT(largest_difference(u, plane(1)), 1e-6);
  EXPECT_LT(largest_difference(w, plane(0.5)), 1e-4);

  dofs = any_dofs<3>(refine(dofs.grid()), 2);
  M = K = allocate_matrix(dofs);
  u = w = v = f = allocate_vector(dofs);
  assemble();
  expect_error([&] { theta.step(0.5); }, {"make a new stepper"});
  expect_error([&] { newmark.step(0.5); }, {"make a new stepper"});
}

// A membrane sags onto a floor. Quadratic elements dip below it between their nodes.
TEST(HangingSolvers, KeepTheBoundsAtTheNodesThatDoNotHang) {
  const DofHandlerBase dofs =
      scalar_dofs(refined_at_random(scrambled_box(context(), Shape::quadrilateral, 8), 3), 2);
  ConstraintHandler ch(dofs);
  ch.add(Dirichlet{"u", "boundary", 0.0});
  auto K = allocate_matrix(dofs);
  auto u = allocate_vector(dofs), f = u;
  const auto floor = interpolant(dofs, -0.3);
  Newton newton(ch, K, u, [&](CsrMatrix<double>& tangent, Vector<double>& r, double) {
    conduct(dofs, -4, tangent, f);
    tangent.apply(u, r);
    r -= f;
  });
  newton.set_bounds(&floor, nullptr);
  EXPECT_TRUE(newton.solve().converged);
  EXPECT_NEAR(minimum(u), -0.3, 0.01);
  const auto values = u.to_host();
  EXPECT_GT(std::ranges::count_if(values, [](double x) { return std::abs(x + 0.3) < 1e-12; }), 100);
}

TEST(HangingSolvers, SolveForPoiseuilleFlowInAMaskedMatrix) {
  on_one_and_three([](const Context& parts) {
    const Grid<AnyCell<2>> grid(
        refined_at_random(generate_grid(parts, Shape::quadrilateral, {12}), 2));
    const AnyDofs<2, 2, 1> dofs(grid, {"u", {Family::lagrange, 2}}, {"p", {Family::lagrange, 1}});
    const auto profile = [](const Vec<2>& x) { return Vec<2>{1 - x[1] * x[1], 0}; };
    ConstraintHandler ch(dofs);
    ch.add(Dirichlet{"u", {"left", "top", "bottom"}, profile});
    auto K = allocate_matrix(dofs, Coupling{.fields = {{true, true}, {true, false}}});
    auto f = allocate_vector(dofs), u = f, exact = f;
    Assembler(dofs).assemble(Stokes{}, K);
    apply(ch, K, f);
    const SolveResult result =
        solve(K, f, u, {.rtol = 1e-10, .preconditioner = Preconditioning::block});
    EXPECT_LT(result.iterations, 50);
    interpolate(dofs, "u", profile, exact);
    interpolate(
        dofs, "p", [](const Vec<2>& x) { return 2 - 2 * x[0]; }, exact);
    EXPECT_LT(largest_difference(u, exact), 1e-5);
  });
}

TEST(HangingSolvers, TakeADeclaredNullSpace) {
  on_one_and_three([](const Context& parts) {
    const ScalarDofs dofs =
        any_dofs<3>(refined_at_random(generate_grid(parts, Shape::hexahedron, {4}), 1), 1);
    auto K = allocate_matrix(dofs);
    auto f = allocate_vector(dofs);
    conduct(dofs, 0, K, f);
    add_flux(dofs, "left", f);
    axpby(0, f, -1, f);
    add_flux(dofs, "right", f);
    apply(ConstraintHandler(dofs), K, f);
    auto error = solve(K, f, {.rtol = 1e-12, .null_space = NullSpace::constants});
    axpby(-1, interpolant(dofs, [](const Vec<3>& x) { return x[0]; }), 1, error);
    EXPECT_LT(largest_difference(error, interpolant(dofs, maximum(error))), 1e-9);
  });
}

int multigrid_iterations(const GridBase& grid, int order, bool solid) {
  const DofHandlerBase dofs = solid ? any_dofs<3, 3>(grid, order) : scalar_dofs(grid, order);
  ConstraintHandler ch(dofs);
  ch.add(Dirichlet{"u", "left", 0.0});
  auto K = allocate_block_matrix(dofs);
  auto f = allocate_vector(dofs), u = f;
  if (solid) {
    deform(VectorDofs(dofs), K, f);
  } else {
    conduct(dofs, 1, K, f);
  }
  apply(ch, K, f);
  return solve(K, f, u,
               {.solver = Solver::cg, .rtol = 1e-8, .preconditioner = Preconditioning::amg})
      .iterations;
}

// Each round refines a ball of half the radius around the centre.
GridBase graded(GridBase grid, int rounds, double radius) {
  for (int round = 0; round < rounds; ++round, radius /= 2)
    grid = refined_where(grid, [&](const Vec<3>& x) { return norm(x) < radius; });
  return grid;
}

TEST(HangingSolvers, KeepTheIterationsOfMultigridOnGradedMeshes) {
  struct Case {
    Shape shape;
    Index n;
    int order;
    bool solid = false;
  };
  for (const auto& [shape, n, order, solid] : {Case{Shape::quadrilateral, 16, 1},
                                               {Shape::quadrilateral, 10, 3},
                                               {Shape::triangle, 12, 2},
                                               {Shape::hexahedron, 6, 2},
                                               {Shape::hexahedron, 6, 1, true},
                                               {Shape::hexahedron, 4, 2, true}}) {
    SCOPED_TRACE(detail::text(name(shape), " of order ", order, solid ? ", solid" : ""));
    const int uniform = multigrid_iterations(generate_grid(context(), shape, {n}), order, solid);
    on_one_and_three([&, shape = shape, n = n, order = order, solid = solid](const Context& parts) {
      const GridBase grid = generate_grid(parts, shape, {n});
      const int found =
          multigrid_iterations(graded(grid, grid.dimension() == 2 ? 16 : 3, 0.6), order, solid);
      EXPECT_LE(found, uniform + 4);
    });
  }
}

}  // namespace
}  // namespace cementite::test
