// Periodic and affine constraints, whose dofs may lie on any parts.

#include <numeric>
#include <random>

#include "cementite/fem/dofs/constraints/resolved_constraints.hpp"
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
    const auto forces = reactions(constraints, K, u, load);
    note(figures, detail::text("saved reactions at ", time), dofs, forces);
    const std::vector<double> support = resultants(constraints, forces)[0];
    EXPECT_NEAR(support[0] + support[1] + support[2], -sum(load), 1e-8 * norm(forces));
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

// A box of unit cubes from the origin, with the node set "pin" in a corner.
MeshData unit_cubes(const std::vector<Index>& counts) {
  const GridBase grid = generate_grid(context(), Shape::hexahedron, counts, {0},
                                      std::vector<double>(counts.begin(), counts.end()));
  MeshData mesh = grid.to_host();
  mesh.node_sets["pin"] = {0};
  return mesh;
}

// Periodic directions with a jump, a pin, and chains of affine constraints that any parts give.
Figures randomly_tied(const Context& parts, const MeshData& mesh, unsigned seed) {
  std::mt19937 random(seed);
  const ScalarDofs dofs = any_dofs<3>(GridBase(parts, mesh, scattered()), 1);
  const auto jump = [](const Vec<3>& x, double t) { return t * x[0] - x[1] * x[2]; };
  const auto pin = Dirichlet{"u", "pin", [](const Vec<3>&, double t) { return 1 + t; }};
  ConstraintHandler constraints(dofs);
  if (seed % 3 == 0) constraints.add(pin);
  std::vector<PeriodicPair> pairs = {{"left", "right"}, {"front", "back"}, {"bottom", "top"}};
  for (PeriodicPair& pair : pairs) {
    if (random() % 2 == 0) std::swap(pair.mirror, pair.image);
  }
  pairs.resize(seed % 4);
  const auto add_periodic = [&] {
    for (const PeriodicPair& pair : pairs) constraints.add(Periodic{"u", {pair}, {}, jump});
  };
  if (seed % 2 == 0) add_periodic();

  std::vector<Index> nodes(mesh.coordinates.size() / 3 - 1);
  std::iota(nodes.begin(), nodes.end(), 1);
  std::shuffle(nodes.begin(), nodes.end(), random);
  std::vector<Index> order;  // a dof follows only later ones, so there is no cycle
  for (int k = 0; k < 24; ++k) {
    const double* x = &mesh.coordinates[std::size_t{3} * nodes[k]];
    order.push_back(dof_at(dofs, "u", Vec<3>{x[0], x[1], x[2]}));
  }
  std::uniform_real_distribution<double> weight(0.2, 0.9);
  std::vector<AffineConstraint> ties;
  const Communicator& ranks = parts.communicator();
  for (int k = 0; k < 10; ++k) {
    AffineConstraint& tie = ties.emplace_back(AffineConstraint{order[k], {}, weight(random)});
    for (auto m = 1 + random() % 3; m > 0; --m) {
      tie.masters.push_back({order[k + 1 + random() % 14], weight(random)});
    }
    const auto giver = static_cast<int>(random() % 100);
    if (giver < 30 || giver % ranks.size() == ranks.rank()) constraints.add(tie);
  }
  if (seed % 2 == 1) add_periodic();
  if (seed % 3 == 1) constraints.add(pin);
  constraints.update(0.5);

  auto K = allocate_matrix(dofs, constraints);
  auto f = allocate_vector(dofs);
  diffuse(dofs, 1, wavy(dofs), K, f);
  const auto load = f;
  apply(constraints, K, f);
  const auto u = solve(K, f, {.solver = Solver::direct});
  for (const AffineConstraint& tie : ties) {
    double value = tie.constant;
    for (const AffineTerm& term : tie.masters) value += term.weight * u.at(term.dof);
    EXPECT_NEAR(u.at(tie.dof), value, 1e-9);
  }
  const auto periodic_part = [&](const Vec<3>& x) {
    return u.at(dof_at(dofs, "u", x)) - jump(x, 0.5);
  };
  const Vec<3> across{pairs.empty() ? 0 : 5.0, pairs.size() > 1 ? 4.0 : 0,
                      pairs.size() > 2 ? 3.0 : 0};
  EXPECT_NEAR(periodic_part(across), periodic_part({0, 0, 0}), 1e-9);
  Figures figures{{"constrained", constraints.n_constrained()}};
  note(figures, "u", dofs, u);
  note(figures, "reactions", dofs, reactions(constraints, K, u, load));
  return figures;
}

TEST(SplitConstraints, RandomTiesOnScatteredAndEmptyParts) {
  const MeshData mesh = unit_cubes({5, 4, 3});
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    expect_as_on_one_part([&](const Context& parts) { return randomly_tied(parts, mesh, seed); },
                          1e-7);
  }
}

TEST(SplitConstraints, ASectorTurnsAcrossParts) {
  const MeshData mesh = unit_cubes({3, 3, 4});
  expect_as_on_one_part([&](const Context& parts) {
    const VectorDofs dofs = any_dofs<3, 3>(GridBase(parts, mesh, scattered()), 1);
    const Tensor<3> back = {Vec<3>{0, 1, 0}, Vec<3>{-1, 0, 0}, Vec<3>{0, 0, 1}};
    const auto turn = [=](const Vec<3>& x) { return dot(x, back); };
    ConstraintHandler constraints(dofs);
    constraints.add(Periodic{"u", {{"front", "left", turn, back}, {"top", "bottom"}}});
    constraints.add(Dirichlet{"u", "pin", 0.0});
    constraints.add(Dirichlet{"u", "right", 0.0, {1}});
    auto K = allocate_block_matrix(dofs, constraints);
    auto f = allocate_vector(dofs);
    deform(dofs, K, f);
    apply(constraints, K, f);
    Figures figures{{"constrained", constraints.n_constrained()}};
    note(figures, "u", dofs, solve(K, f, {.solver = Solver::direct}));
    return figures;
  });
}

TEST(SplitConstraints, AMeanValueBesidePeriodicity) {
  const MeshData mesh = unit_cubes({11, 10, 9});
  expect_as_on_one_part(
      [&](const Context& parts) {
        const ScalarDofs dofs = any_dofs<3>(GridBase(parts, mesh), 1);
        ConstraintHandler constraints(dofs);
        constraints.add(Periodic{"u", {{"left", "right"}}});
        AffineConstraint mean{dof_at(dofs, "u", Vec<3>{4, 4, 4}), {}, 30};
        for (Index dof = 0; dof < dofs.ndofs(); ++dof) {
          if (dof != mean.dof) mean.masters.push_back({dof, -1});
        }
        constraints.add(mean);
        auto K = allocate_matrix(dofs, constraints);
        auto f = allocate_vector(dofs);
        diffuse(dofs, 1, wavy(dofs), K, f);
        const auto load = f;
        apply(constraints, K, f);
        const auto u = solve(K, f, {.rtol = 1e-11});
        EXPECT_NEAR(sum(u), 30, 1e-6);
        expect_error<InputError>([&] { (void)reactions(constraints, K, u, load); },
                                 {"many masters"});
        Figures figures{{"nnz", K.nnz()}};
        note(figures, "u", dofs, u);
        return figures;
      },
      1e-6);
}

TEST(SplitConstraints, ChainsAndCyclesRunThroughAllParts) {
  const MeshData mesh = unit_cubes({200, 1, 1});
  on_each_split([&](const Context& parts) {
    const ScalarDofs dofs = any_dofs<3>(GridBase(parts, mesh, scattered()), 1);
    std::vector<Index> chain(dofs.ndofs());
    std::iota(chain.begin(), chain.end(), 0);
    std::shuffle(chain.begin(), chain.end(), std::mt19937(1));
    ConstraintHandler constraints(dofs);
    for (std::size_t k = 1; k < chain.size(); ++k) {
      constraints.add(AffineConstraint{chain[k], {{chain[k - 1], 1}}, 1});
    }
    EXPECT_EQ(constraints.n_constrained(), dofs.ndofs() - 1);
    if (parts.communicator().rank() == 0)
      constraints.add(AffineConstraint{chain[0], {{chain.back(), 1}}});
    expect_error<InputError>([&] { (void)constraints.n_constrained(); }, {"cycle"});
    auto u = allocate_vector(dofs);
    apply(constraints, u);
    EXPECT_EQ(u.at(chain.back()), dofs.ndofs() - 1);
  });
}

TEST(SplitConstraints, AllPartsNameANodeWithoutAPartner) {
  MeshData mesh = unit_cubes({6, 1, 1});
  mesh.node_sets["three"] = {0, 7, 14};  // "left" without (0, 1, 1)
  on_each_split([&](const Context& parts) {
    ConstraintHandler constraints(any_dofs<3>(GridBase(parts, mesh, scattered()), 1));
    const auto refused = [&](const PeriodicPair& pair, const std::vector<std::string>& words) {
      expect_error<InputError>([&] { constraints.add(Periodic{"u", {pair}}); }, words);
    };
    refused({"right", "three"}, {"node at (6, 1, 1) of 'right'", "has no node within"});
    refused({"three", "right"}, {"no partner in 'three' for the node at (6, 1, 1)"});
    refused({"left", "right",
             [](const Vec<3>& x) {
               return Vec<3>{6, x[1], 0};
             }},
            {"no second node"});
    EXPECT_EQ(constraints.n_constrained(), 0);
  });
}

// Besides the periodic faces there is a tied layer, whose masters overlap from end to end.
TEST(SplitConstraints, APartStoresOnlyItsShare) {
  const auto stored = [](const Context& parts) {
    const ScalarDofs dofs =
        any_dofs<3>(generate_grid(parts, Shape::hexahedron, {280, 2, 2}, {0}, {280, 2, 2}), 1);
    ConstraintHandler constraints(dofs);
    constraints.add(Periodic{
        "u", {{"front", "back"}, {"bottom", "top"}}, {}, [](const Vec<3>& x) { return x[1]; }});
    Index before = dof_at(dofs, "u", Vec<3>{0, 1, 1});
    for (int cell = 1; cell < 280; cell += 2) {
      const double x = cell;
      const Index after = dof_at(dofs, "u", Vec<3>{x + 1, 1, 1});
      constraints.add(
          AffineConstraint{dof_at(dofs, "u", Vec<3>{x, 1, 1}), {{before, 0.5}, {after, 0.5}}});
      before = after;
    }
    return static_cast<double>(detail::ConstraintAccess::n_stored(constraints));
  };
  const double whole = stored(context());
  on_each_split([&](const Context& parts) {
    EXPECT_LE(stored(parts), 1.2 * whole / parts.communicator().size());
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
