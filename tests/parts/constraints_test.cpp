// Periodic and affine constraints, whose dofs may lie on any parts.

#include "parts/forms.hpp"
#include "parts/parts.hpp"

namespace cementite::test {
namespace {

const std::vector<PeriodicPair> two_ways = {{"left", "right"}, {"front", "back"}};

Vec<3> shear(const Vec<3>& x, double time) { return {time * x[1], 0.1 * x[0], 0}; }

Figures periodic_solid(const Context& parts, bool blocks) {
  const VectorDofs dofs = any_dofs<3, 3>(generate_grid(parts, Shape::hexahedron, {14, 7, 6}), 1);
  ConstraintHandler constraints(dofs);
  constraints.add(Periodic{.field = "u", .pairs = two_ways, .jump = shear});
  constraints.add(Dirichlet{"u", "bottom", shear});
  auto K = blocks ? allocate_block_matrix(dofs, constraints) : allocate_matrix(dofs, constraints);
  auto load = allocate_vector(dofs);
  deform(dofs, K, load);
  const auto free = K;
  const auto columns = apply(constraints, K);
  Figures figures{{"nnz", K.nnz()}, {"constrained", constraints.n_constrained()}};
  for (const double time : {0.0, 2.0}) {
    constraints.update(time);
    auto f = load;
    apply_rhs(columns, f);
    auto u = allocate_vector(dofs);
    const SolveResult result = solve(K, f, u, {.rtol = 1e-12});
    EXPECT_NE(result.method.find("AMG"), std::string::npos) << result.method;
    EXPECT_LE(result.iterations, 30);
    apply(constraints, u);
    note(figures, detail::text("u at ", time), dofs, u);
    note(figures, detail::text("reactions at ", time), dofs, reactions(constraints, free, u, load));
  }
  return figures;
}

TEST(SplitConstraints, Periodic) {
  for (const bool blocks : {false, true}) {
    expect_as_on_one_part([&](const Context& parts) { return periodic_solid(parts, blocks); });
  }
}

// Chains across the mesh, of which one ends in a prescribed dof. Only the last part gives another.
void tie_corners(const ScalarDofs& dofs, ConstraintHandler& constraints) {
  const auto at = [&](double x, double y, double z) { return dof_at(dofs, "u", Vec<3>{x, y, z}); };
  constraints.add(AffineConstraint{at(-1, -1, -1), {}, 7});  // which the next replaces
  constraints.add(Dirichlet{"u", "bottom", 0.5});
  constraints.add({{at(-1, -1, 1), {{at(1, 1, 1), 0.5}, {at(1, -1, -1), 2}}, 0.25},
                   {at(1, 1, 1), {{at(-1, 1, 0), -1}, {at(0, 0, 0), 0.3}}, 0}});
  const AffineConstraint lone{at(-1, 0, 0), {{at(1, 0, 1), 1}}, -1};
  const Communicator& ranks = dofs.context().communicator();
  if (ranks.rank() == ranks.size() - 1) constraints.add(lone);
}

TEST(SplitConstraints, AffineWithEntriesAndWithout) {
  expect_as_on_one_part([](const Context& parts) {
    const ScalarDofs dofs = any_dofs<3>(generate_grid(parts, Shape::hexahedron, {20, 2, 2}), 2);
    ConstraintHandler constraints(dofs);
    tie_corners(dofs, constraints);
    auto K = allocate_matrix(dofs, constraints);
    auto f = allocate_vector(dofs);
    diffuse(dofs, 1, wavy(dofs), K, f);
    auto g = f;
    apply(constraints, K, f);
    Figures figures{{"nnz", K.nnz()}};
    for (const Solver solver : {Solver::cg, Solver::direct}) {
      auto u = solve(K, f, {.solver = solver, .rtol = 1e-12});
      apply(constraints, u);
      note(figures, std::string(name(solver)), dofs, u);
    }
    const auto A = free_diffusion(dofs);
    auto u = solve(constrain(constraints, *A, g), g, {.rtol = 1e-12});
    apply(constraints, u);
    EXPECT_NEAR(norm(u), figures.at("cg norm"), 1e-9 * norm(u));
    return figures;
  });
}

TEST(SplitConstraints, TiesAcrossFieldsWidenAMask) {
  expect_as_on_one_part([](const Context& parts) {
    const Grid<AnyCell<3>> grid(generate_grid(parts, Shape::hexahedron, {14, 2, 2}));
    const MixedDofs dofs(grid, {"u", {Family::lagrange, 1}}, {"p", {Family::lagrange, 1}});
    ConstraintHandler constraints(dofs);
    constraints.add(Periodic{"p", {{"left", "right"}}});
    constraints.add(AffineConstraint{dof_at(dofs, "u", Vec<3>{-1, 0, 0}, 2),
                                     {{dof_at(dofs, "p", Vec<3>{1, 0, 1}), 2}}});
    auto K = allocate_matrix(dofs, constraints, {.fields = {{true, false}, {false, true}}});
    K.fill(1);
    auto f = wavy(dofs);
    Figures figures{{"nnz", K.nnz()}};
    auto full = allocate_matrix(dofs, constraints);
    deform(dofs, full, f);
    apply(constraints, full, f);
    auto y = f;
    full.apply(wavy(dofs), y);
    note(figures, "K x", dofs, y);
    return figures;
  });
}

TEST(SplitConstraints, RefusalsReachAllParts) {
  on_each_split([](const Context& parts) {
    const ScalarDofs dofs = any_dofs<3>(generate_grid(parts, Shape::hexahedron, {20, 1, 1}), 1);
    ConstraintHandler constraints(dofs);
    if (parts.communicator().rank() == 1) constraints.add(AffineConstraint{3, {{1000, 1}}});
    expect_error<InputError>([&] { (void)constraints.n_constrained(); }, {"dof 1000"});
    EXPECT_EQ(constraints.n_constrained(), 0);

    auto K = allocate_matrix(dofs);
    auto f = allocate_vector(dofs);
    diffuse(dofs, 1, wavy(dofs), K, f);
    constraints.add(Periodic{"u", {{"left", "right"}}});
    expect_error<InputError>([&] { apply(constraints, K, f); }, {"no room"});
    const auto slope = [](const Vec<3>& x) { return x[0]; };
    expect_error<InputError>(
        [&] {
          constraints.add(Periodic{.field = "u", .pairs = {{"left", "right"}}, .jump = slope});
        },
        {"(-1, ", "contradicts"});
  });
}

TEST(SplitConstraints, HoldInTime) {
  expect_as_on_one_part(
      [](const Context& parts) {
        const ScalarDofs dofs = any_dofs<3>(generate_grid(parts, Shape::hexahedron, {14, 3, 3}), 1);
        ConstraintHandler constraints(dofs);
        constraints.add(Periodic{"u", two_ways});
        constraints.add(Dirichlet{"u", "top", [](const Vec<3>&, double t) { return t * t; }});
        auto K = allocate_matrix(dofs, constraints);
        auto M = K;
        auto f = allocate_vector(dofs);
        diffuse(dofs, 50, wavy(dofs), M, f);
        diffuse(dofs, 0, wavy(dofs), K, f);
        auto u = wavy(dofs);
        auto v = wavy(dofs);
        Newmark method(constraints, M, K, f, u, v);
        for (int step = 0; step < 3; ++step) method.step(0.1);
        Figures figures;
        note(figures, "u", dofs, u);
        note(figures, "v", dofs, v);
        return figures;
      },
      1e-7);
}

}  // namespace
}  // namespace cementite::test
