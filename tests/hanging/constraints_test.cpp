#include <numeric>

#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"
#include "hanging/problems.hpp"

namespace cementite::test {
namespace {

// The grid's own polynomials must come out exactly.
void expect_patch_test(const GridBase& grid, int order, int degree,
                       Family family = Family::lagrange) {
  SCOPED_TRACE(detail::text(name(grid.kinds()[0]), ", ", name(family), " of order ", order));
  const DofHandlerBase dofs = scalar_dofs(grid, order, family);
  const auto exact = harmonic(degree, grid.dimension());
  ConstraintHandler ch(dofs);
  EXPECT_GT(ch.n_constrained(), 0);
  ch.add(Dirichlet{"u", "boundary", exact});
  auto K = allocate_matrix(dofs);
  auto f = allocate_vector(dofs);
  conduct(dofs, 0, K, f);
  apply(ch, K, f);
  const auto expected = interpolant(dofs, exact);
  EXPECT_LT(largest_difference(solve(K, f, {.rtol = 1e-12}), expected),
            1e-8 * detail::largest_magnitude(expected));
}

// The integral of the squared jump of u over all interfaces, relative to that of noise.
double relative_jump(const DofHandlerBase& dofs, const Vector<double>& u) {
  auto J = allocate_matrix(dofs, Coupling{.interfaces = true});
  add_interfaces(dofs, {.jumps = 1}, J);
  auto noise = allocate_vector(dofs);
  detail::fill_with_noise(1, noise);
  return std::abs(form(J, u, u)) / form(J, noise, noise);
}

TEST(HangingNodes, PassThePatchTestInEveryOrientation) {
  on_one_and_three([](const Context& parts) {
    for (const auto& [shape, n, rounds] :
         {std::tuple(Shape::quadrilateral, 4, 3), {Shape::hexahedron, 3, 1}}) {
      const GridBase grid = refined_at_random(scrambled_box(parts, shape, n), rounds);
      for (const int order : {1, 2, 3}) expect_patch_test(grid, order, order);
      expect_patch_test(grid, 2, 2, Family::serendipity);
    }
    const GridBase wedges = refined_at_random(scrambled_box(parts, Shape::wedge, 2), 2);
    for (const int order : {1, 2}) expect_patch_test(wedges, order, order);
  });
}

TEST(HangingNodes, PassThePatchTestOnMixedAndCurvedMeshes) {
  on_one_and_three([](const Context& parts) {
    const auto adapted = [&](const char* file) {
      return refined_at_random(bounded_fixture(parts, file, scattered()), 1, 9);
    };
    expect_patch_test(adapted("hybrid-o1-v41.msh"), 1, 1);
    expect_patch_test(adapted("hybrid-o2-complete-v41-bin.msh"), 2, 1);
    expect_patch_test(adapted("hybrid-o2-incomplete-v22.msh"), 2, 1, Family::serendipity);
    expect_patch_test(adapted("plate-quad9-v41-bin.msh"), 3, 1);
    expect_patch_test(adapted("pipe-hex27-v41.msh"), 2, 1);
  });
}

TEST(HangingNodes, MakeAnyVectorContinuous) {
  on_one_and_three([](const Context& parts) {
    const GridBase squares = refined_at_random(scrambled_box(parts, Shape::quadrilateral, 4), 2);
    const GridBase cubes = refined_at_random(scrambled_box(parts, Shape::hexahedron, 2), 1, 3);
    const GridBase hybrid = refined_at_random(bounded_fixture(parts, "hybrid-o1-v41.msh"), 1, 9);
    for (const auto& [grid, order] : {std::pair(squares, 3), {cubes, 2}, {hybrid, 1}}) {
      const DofHandlerBase dofs = scalar_dofs(grid, order);
      auto u = allocate_vector(dofs);
      detail::fill_with_noise(2, u);
      auto v = u;
      apply(ConstraintHandler(dofs), u);
      EXPECT_LT(relative_jump(dofs, u), 1e-12);
      detail::distribute_hanging(dofs, v.values());
      EXPECT_LT(largest_difference(u, v), 1e-14);
      EXPECT_LT(relative_jump(dofs, wavy(dofs)), 1e-11);
    }
  });
}

TEST(HangingNodes, FollowARenumbering) {
  const auto dofs =
      any_dofs<2>(refined_at_random(generate_grid(context(), Shape::quadrilateral, {4}), 1), 2);
  std::vector<Index> reversed(dofs.ndofs());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  const DofHandlerBase renumbered = dofs.renumbered(reversed);
  EXPECT_LT(relative_jump(renumbered, wavy(renumbered)), 1e-12);
}

TEST(HangingNodes, TieOnlyTheCellsThatHaveTheField) {
  on_one_and_three([](const Context& parts) {
    Grid<AnyCell<2>> coarse(generate_grid(parts, Shape::quadrilateral, {2}));
    coarse.add_cell_set("west", [](const Vec<2>& x) { return x[0] < 1e-9; });
    coarse.add_cell_set("east", [](const Vec<2>& x) { return x[0] > -1e-9; });
    coarse.add_facet_set("seam", [](const Vec<2>& x) { return std::abs(x[0]) < 1e-9; });
    const Grid<AnyCell<2>> grid(refined_where(coarse, [](const Vec<3>& x) { return x[0] > 0; }));
    const AnyInterpolation<1> quadratic{Family::lagrange, 2};
    const DofHandler dofs(grid, Field{"u", quadratic}, Field{"p", quadratic, "east"});
    ConstraintHandler ch(dofs);
    EXPECT_EQ(ch.n_constrained(), 6);
    // The set has the facets of the coarse cells, which lack p.
    ch.add(Dirichlet{"p", "seam", 1.0});
    EXPECT_EQ(ch.n_constrained(), 6 + 9);
    EXPECT_EQ(set_dofs(dofs, "u", "seam").size(), 5);
  });
}

TEST(HangingNodes, StayContinuousUnderADirichletValue) {
  on_one_and_three([](const Context& parts) {
    Grid<AnyCell<3>> grid(refined_where(generate_grid(parts, Shape::hexahedron, {2}),
                                        [](const Vec<3>& x) { return x[0] > 0 && x[1] > 0; }));
    grid.add_facet_set("spot", [](const Vec<3>& x) {
      return x[2] > 0.99 && std::abs(x[0] - 0.25) < 0.3 && std::abs(x[1] - 0.25) < 0.3;
    });
    for (const int order : {1, 2}) {
      const DofHandlerBase dofs = scalar_dofs(grid, order);
      ConstraintHandler ch(dofs);
      ch.add(Dirichlet{"u", "spot", 1.0});
      ch.add(
          Dirichlet{"u", "bottom", [](const Vec<3>& x) { return std::sin(3 * x[0] + 2 * x[1]); }});
      auto u = allocate_vector(dofs);
      apply(ch, u);
      EXPECT_LT(relative_jump(dofs, u), 1e-12);
      EXPECT_NEAR(integral(ScalarDofs(dofs), "spot", u), 0.25, 1e-13);
    }
  });
}

TEST(HangingNodes, PassTheirForcesToTheSupports) {
  on_one_and_three([](const Context& parts) {
    const GridBase grid = refined_at_random(generate_grid(parts, Shape::hexahedron, {3}), 1, 3);
    for (const int order : {1, 2}) {
      const DofHandlerBase dofs = scalar_dofs(grid, order);
      ConstraintHandler ch(dofs);
      ch.add(Dirichlet{"u", "left", 1.0});
      auto K = allocate_matrix(dofs, ch);
      auto f = allocate_vector(dofs);
      conduct(dofs, 1, K, f);
      const auto assembled = K;
      const auto load = f;
      apply(ch, K, f);
      const auto u = solve(K, f, {.rtol = 1e-13});
      for (const auto& forces : {reactions(ch, K, u, load), reactions(ch, assembled, u, load)}) {
        EXPECT_NEAR(sum(forces), -8, 1e-9);
        EXPECT_NEAR(resultant(dofs, "u", "left", forces)[0], -8, 1e-9);
        EXPECT_NEAR(resultant(dofs, "u", "right", forces)[0], 0, 1e-9);
        EXPECT_NEAR(resultants(ch, forces)[0][0], -8, 1e-9);
      }
      auto flux = allocate_vector(dofs);
      add_flux(ScalarDofs(dofs), "left", flux);
      EXPECT_NEAR(resultant(dofs, "u", "left", flux)[0], 4, 1e-12);
    }
  });
}

// u = x + (1 - y^2) / 2 has a unit source, and u - x is periodic in x and z.
void expect_periodic_solution(const GridBase& grid, const Periodic& periodic, int order) {
  const DofHandlerBase dofs = scalar_dofs(grid, order);
  const double source = order > 1 ? 1 : 0;
  const auto exact = [=](const Vec<3>& x) { return x[0] + source * (1 - x[1] * x[1]) / 2; };
  ConstraintHandler ch(dofs);
  ch.add(periodic);
  ch.add(Dirichlet{"u", {"front", "back"}, exact});
  auto K = allocate_matrix(dofs, ch);
  auto f = allocate_vector(dofs);
  conduct(dofs, source, K, f);
  apply(ch, K, f);
  EXPECT_LT(largest_difference(solve(K, f, {.rtol = 1e-12}), interpolant(dofs, exact)), 1e-9);
}

TEST(HangingNodes, GoWithPeriodicConditions) {
  on_one_and_three([](const Context& parts) {
    const Periodic periodic{
        "u", {{"left", "right"}, {"bottom", "top"}}, {}, [](const Vec<3>& x) { return x[0]; }};
    // Wedges and pyramids touch a side in edges alone, so nodes hang on one side only.
    for (const Shape shape : {Shape::hexahedron, Shape::wedge, Shape::pyramid}) {
      SCOPED_TRACE(name(shape));
      const GridBase coarse = generate_grid(parts, shape, {shape == Shape::pyramid ? 2 : 3});
      ConstraintHandler(scalar_dofs(coarse, 1)).add(periodic);
      const GridBase grid = refined_at_random(coarse, 1, 7);
      for (const int order : {1, 2}) expect_periodic_solution(grid, periodic, order);
    }
  });
}

TEST(HangingNodes, AdviseOnSidesThatWereAdaptedApart) {
  const GridBase grid = refined_where(generate_grid(context(), Shape::quadrilateral, {2}),
                                      [](const Vec<3>& x) { return x[0] > 0; });
  ConstraintHandler ch(scalar_dofs(grid, 1));
  expect_error([&] { ch.add(Periodic{"u", {{"left", "right"}}}); }, {"before it is first adapted"});
  EXPECT_EQ(ch.n_constrained(), 2);
}

TEST(HangingNodes, FollowTheAffineConstraintsOfTheirMasters) {
  on_one_and_three([](const Context& parts) {
    const DofHandlerBase dofs =
        scalar_dofs(refined_where(generate_grid(parts, Shape::quadrilateral, {2}),
                                  [](const Vec<3>& x) { return x[0] > 0; }),
                    1);
    const auto at = [&](double y) { return dof_at(dofs, "u", Vec<2>{0, y}); };
    const Index hanging = at(0.5);
    ConstraintHandler ch(dofs);
    const auto add = [&](const AffineConstraint& constraint) {
      ch.add(constraint);
      static_cast<void>(ch.n_constrained());
    };
    add({at(1), {{at(0), 1}}, 4});
    expect_error([&] { add({hanging, {}, 1}); }, {"hangs"});
    expect_error([&] { add({at(0), {{hanging, 1}}}); }, {"cycle"});
    auto u = allocate_vector(dofs);
    u.fill(1);
    apply(ch, u);
    EXPECT_EQ(u.at(hanging), 3);
  });
}

TEST(HangingNodes, KeepAProjectionContinuousWithinEachMaterial) {
  on_one_and_three([](const Context& parts) {
    Grid<AnyCell<3>> coarse(generate_grid(parts, Shape::hexahedron, {2}));
    coarse.add_cell_set("east", [](const Vec<3>& x) { return x[0] > -1e-9; });
    const GridBase grid =
        refined_where(coarse, [](const Vec<3>& x) { return x[0] > 0 && x[1] > 0; });
    const ScalarDofs dofs = any_dofs<3>(grid, 1);
    const auto whole = project_step(L2Projector(grid), dofs);
    EXPECT_LT(relative_jump(whole.dofs, whole.values), 1e-12);
    EXPECT_NEAR(integral(ScalarDofs(whole.dofs), whole.values), 4, 1e-10);
    CellData<int> materials(grid, 0);
    materials.set("east", 1);
    const auto apart = project_step(L2Projector(materials, Lagrange<1>{}), dofs);
    EXPECT_NEAR(dot(apart.values, apart.values), sum(apart.values), 1e-9);
    EXPECT_NEAR(integral(ScalarDofs(apart.dofs), apart.values), 4, 1e-10);
  });
}

TEST(HangingNodes, RefuseElementsThatCannotBeTied) {
  const Grid<AnyCell<2>> grid(
      refined_at_random(generate_grid(context(), Shape::quadrilateral, {4}), 1));
  expect_error([&] { any_dofs<2>(grid, 1, Family::rannacher_turek); }, {"hanging nodes"});
  expect_error(
      [&] {
        DofHandler(grid, Field{"e", AnyNedelec{1}});
      },
      {"hanging nodes", "triangles"});
}

}  // namespace
}  // namespace cementite::test
