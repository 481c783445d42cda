// Affine and periodic constraints, and reactions.

#include <algorithm>

#include "cementite/fem/assembly/assembler.hpp"
#include "cementite/fem/grid/generate.hpp"
#include "cementite/fem/solvers/solve.hpp"
#include "dofs/dense.hpp"
#include "dofs/mixed_strip.hpp"
#include "support/fields.hpp"
#include "support/reference_case.hpp"

namespace cementite::test {
namespace {

// -div grad u + mass u = 1 + 3x + 2y^2 + xy.
struct Helmholtz {
  double mass = 1;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      const auto x = qp.position();
      for (auto i : cell.test_functions()) {
        fe(i) += (1 + 3 * x[0] + 2 * x[1] * x[1] + x[0] * x[1]) * qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += (dot(qp.shape_gradient(i), qp.shape_gradient(j)) +
                       mass * qp.shape_value(i) * qp.shape_value(j)) *
                      qp.dV();
        }
      }
    }
  }
};

template <int Order>
using Square = DofHandler<Grid<Quadrilateral>, Lagrange<Order>>;

template <int Order>
Square<Order> unit_square(Index nx = 16, Index ny = 12) {
  return Square<Order>(generate_grid<Quadrilateral>(context(), {nx, ny}, {0, 0}, {1, 1}),
                       Field{"u", Lagrange<Order>{}});
}

void measure(Figures& found, const std::string& suffix, const CsrMatrix<double>& K) {
  const auto k = K.to_host().values;
  found["K_frobenius" + suffix] = std::sqrt(std::inner_product(k.begin(), k.end(), k.begin(), 0.0));
  found["K_trace" + suffix] = sum(K.diagonal());
}

template <int Order>
void check_case(const std::string& name, const Square<Order>& dh, const ConstraintHandler& ch) {
  auto K = allocate_matrix(dh, ch);
  auto load = allocate_vector(dh);
  Assembler(dh, QuadratureRule<Order + 1>{}).assemble(Helmholtz{}, K, load);
  Figures found = {{"ndofs", dh.ndofs()}, {"nnz_without_constraints", allocate_matrix(dh).nnz()},
                   {"nnz", K.nnz()},      {"n_constrained", ch.n_constrained()},
                   {"f_sum", sum(load)},  {"f_norm", norm(load)}};
  measure(found, "", K);

  const auto check_solution = [&](const LinearOperator<double>& A, const Vector<double>& f) {
    auto u = solve(A, f, {.solver = Solver::cg, .rtol = 1e-11});
    apply(ch, u);
    found["u_norm"] = norm(u);
    found["u_max"] = maximum(u);
    found["u_dot_f"] = dot(u, load);
    found["u_at_origin"] = u.to_host()[dof_at(dh, "u", Vec<2>{0, 0})];
    found["u_at_1_1"] = u.to_host()[dof_at(dh, "u", Vec<2>{1, 1})];
    expect_whole_case(name, found);
  };
  auto applied = K;
  auto f = load;
  apply(ch, applied, f);
  measure(found, "_applied", applied);
  check_solution(applied, f);
  f = load;
  check_solution(constrain(ch, K, f), f);
}

const std::vector<PeriodicPair> both_ways = {{"left", "right"}, {"bottom", "top"}};

template <int Order>
void check_periodic(const std::string& name) {
  const auto dh = unit_square<Order>();
  ConstraintHandler ch(dh);
  ch.add(Periodic{"u", both_ways});
  check_case(name, dh, ch);
}

TEST(MultiPointConstraints, PeriodicMatchesFerrite) {
  check_periodic<1>("periodic_xy_q1");
  check_periodic<2>("periodic_xy_q2");
  const auto dh = unit_square<1>();
  ConstraintHandler ch(dh);
  ch.add(Periodic{.field = "u", .pairs = {{"left", "right"}}, .jump = [](const Vec<2>& x) {
                    return x[0] * (0.5 + 0.25 * x[1]);
                  }});
  check_case("periodic_jump", dh, ch);
}

TEST(MultiPointConstraints, AffineMatchesFerrite) {
  const auto dh = unit_square<1>();
  const auto at = [&](double x, double y) { return dof_at(dh, "u", Vec<2>{x, y}); };
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "left", [](const Vec<2>& x) { return 1 + x[1]; }});
  ch.add(AffineConstraint{at(1, 1), {{at(1, 0), 0.5}, {at(0.5, 0.5), 0.25}, {at(0, 1), 0.3}}, 1});
  check_case("affine", dh, ch);
}

// All of one side follows one dof, whose row is then longer than any that cells alone give.
TEST(MultiPointConstraints, EveryStrategyFillsALongRow) {
  const auto dh = unit_square<1>(2, 300);
  const auto side = set_dofs(dh, "u", "right");
  ConstraintHandler ch(dh);
  for (std::size_t k = 1; k < side.size(); ++k) ch.add(AffineConstraint{side[k], {{side[0], 1}}});
  auto plain = allocate_matrix(dh), K = allocate_matrix(dh, ch);
  auto f = allocate_vector(dh);
  Assembler(dh, QuadratureRule<2>{}).assemble(Helmholtz{}, plain, f);
  for (const Strategy strategy : {Strategy::patches, Strategy::colored, Strategy::atomic}) {
    K.fill(1);
    Assembler(dh, QuadratureRule<2>{}, strategy).assemble(Helmholtz{}, K, f);
    expect_near(dense(K), dense(plain), 1e-11);
  }
}

TEST(MultiPointConstraints, ReactionsBalanceTheLoad) {
  const auto dh = unit_square<1>();
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", {"left", "right"}, [](const Vec<2>& x) { return 2 * x[0]; }});
  auto K = allocate_matrix(dh, ch);
  auto f = allocate_vector(dh);
  Assembler(dh, QuadratureRule<2>{}).assemble(Helmholtz{0}, K, f);
  auto b = f;
  const auto A = constrain(ch, K, b);
  const auto forces = reactions(ch, K, solve(A, b), f);
  // The weak form for v = x gives the force on the right, and for v = 1 the sum of both.
  const double right = 2 - (1.0 / 2 + 1 + 1.0 / 3 + 1.0 / 6);
  const double source = 1 + 1.5 + 2.0 / 3 + 0.25;
  EXPECT_NEAR(resultant(dh, "u", "right", forces)[0], right, 1e-7);
  EXPECT_NEAR(resultant(dh, "u", "left", forces)[0], -source - right, 1e-7);
  EXPECT_NEAR(sum(forces), resultant(dh, "u", {"left", "right"}, forces)[0], 1e-13);

  const Dofs vector(mixed_strip(), {{"p"}, {"u", Family::lagrange, 2, 2}});
  ConstraintHandler tied(vector);
  tied.add(Periodic{"u", {{"left", "right"}}, {1}});
  auto residual = allocate_vector<float>(vector);
  interpolate(vector, "u", Vec<2>{1, 10}, residual);
  EXPECT_EQ(resultant(vector, "u", "top", residual), (std::vector<double>{7, 70}));
  EXPECT_EQ(resultant(vector, "u", "top", reactions(tied, residual)), (std::vector<double>{0, 20}));
}

template <class T>
void check_saved_rows(const ConstraintHandler& ch, CsrMatrix<T> K) {
  const DofHandlerBase& dh = ch.dof_handler();
  const auto noise = [](const DeviceArray<T>& to, unsigned seed) {
    const auto values = random_values(static_cast<Index>(to.size()), seed);
    const ExecutionSpace& space = context().space();
    detail::copy_array(
        space, to, detail::to_device(space, "noise", std::vector<T>(values.begin(), values.end())));
    space.fence();
  };
  auto u = allocate_vector<T>(dh), load = u;
  noise(K.values(), 1);
  noise(u.values(), 2);
  noise(load.values(), 3);
  const auto expected = reactions(ch, K, u, load);
  const auto expect_same = [&](const CsrMatrix<T>& A) {
    auto difference = reactions(ch, A, u, load);
    axpby(-1, expected, 1, difference);
    EXPECT_LE(norm(difference), 20 * std::numeric_limits<T>::epsilon() * norm(expected));
  };
  auto with_load = K, alone = K, zero = K;
  auto f = load, r = load;
  apply(ch, with_load, f);
  (void)apply(ch, alone);
  apply_zero(ch, zero, r);
  expect_same(with_load);
  expect_same(CsrMatrix<T>(alone));
  expect_error<InputError>([&] { (void)reactions(ch, zero, u, load); }, {"apply_zero"});
  expect_error<InputError>([&] { (void)reactions(ch, alone, u, f); }, {"need f"});

  const auto change = [&](CsrMatrix<T> A, const auto& how) {
    auto values = detail::to_host(context().space(), A.values());
    how(values);
    detail::copy_array(context().space(), A.values(),
                       detail::HostSpan<T>(values.data(), values.size()));
    context().space().fence();
    return A;
  };
  const auto scaled = change(alone, [](std::vector<T>& values) {
    for (T& value : values) value *= 2;
  });
  expect_error<InputError>([&] { (void)reactions(ch, scaled, u, load); }, {"has changed"});
  expect_same(change(alone, [&](std::vector<T>& values) {
    values = detail::to_host(context().space(), K.values());
  }));
  if (ch.view().mpc_offsets == nullptr) return;
  const T m = alone.diagonal().to_host()[ch.constrained_dofs()[0]];
  const auto in_free_rows = change(alone, [&](std::vector<T>& values) {
    for (T& value : values) value *= value == m ? 1 : 2;
  });
  expect_error<InputError>([&] { (void)reactions(ch, in_free_rows, u, load); }, {"has changed"});
}

TEST(MultiPointConstraints, AConstrainedMatrixGivesTheSameReactionsUntilItChanges) {
  const Dofs dh(mixed_strip(), {{"u", Family::lagrange, 2, 2}});
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "bottom", 0.5, {1}});
  for (int round = 0; round < 2; ++round) {
    check_saved_rows(ch, allocate_matrix(dh, ch));
    check_saved_rows(ch, allocate_block_matrix<float>(dh, ch));
    ch.add(Periodic{"u", {{"left", "right"}}});
  }
}

TEST(MultiPointConstraints, EachForceCountsForTheConditionThatHoldsIt) {
  const Dofs dh(generate_grid(context(), Shape::quadrilateral, {2}, {0}, {1}),
                {{"p"}, {"u", Family::lagrange, 1, 2}});
  const auto at = [&](double x, double y) { return dof_at(dh, "u", Vec<2>{x, y}); };
  auto forces = allocate_vector<float>(dh);
  interpolate(dh, "u", Vec<2>{1, 10}, forces);
  interpolate(dh, "p", 100.0, forces);
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "left", 0.0});
  ch.add(Dirichlet{"p", "left", 0.0});
  ch.add(Dirichlet{"u", "bottom", 0.0, {1}});
  using Sums = std::vector<std::vector<double>>;
  EXPECT_EQ(resultants(ch, forces), (Sums{{3, 20}, {300}, {0, 30}}));
  ch.add({{at(0, 1), {{at(1, 1), 1}}}, {at(1, 0.5), {{at(0, 0), 0.5}, {at(1, 0) + 1, 4}}, 7}});
  EXPECT_EQ(resultants(ch, forces), (Sums{{2.5, 20}, {300}, {0, 34}}));
}

TEST(MultiPointConstraints, RandomChainsHoldAndCondense) {
  const Dofs dh(mixed_strip(),
                {{"u", Family::lagrange, 2, 2}, {"v", Family::lagrange, 1, 2, "squares"}});
  const auto n = static_cast<Index>(dh.ndofs());
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> weight(-1, 1);
    std::vector<Index> order(n);  // a dof follows only later ones, so there is no cycle
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    std::vector<AffineConstraint> list;
    for (Index k = 0; k < 15; ++k) {
      list.push_back({order[k], {}, weight(random)});
      for (auto m = random() % 4; m > 0; --m) {
        list.back().masters.push_back({order[k + 1 + random() % 25], weight(random)});
      }
    }
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", "bottom", [](const Vec<2>& x, double t) { return x[0] - t; }});
    ch.add(list);
    check_apply(ch, {.interfaces = seed % 2 == 0, .fields = {{true, seed < 4}, {true, seed < 2}}});
    const auto u = distributed(ch, random_values(n, seed));
    for (const AffineConstraint& constraint : list) {
      double value = constraint.constant;
      for (const AffineTerm& term : constraint.masters) value += term.weight * u[term.dof];
      EXPECT_NEAR(u[constraint.dof], value, 1e-13);
    }
  }
}

TEST(MultiPointConstraints, ADependentDofPassesOnTheDiagonalThatNoMaskDrops) {
  const Dofs dh(mixed_strip(), {{"u", Family::lagrange, 1, 2}, {"v", Family::lagrange, 1, 2}});
  const auto v = node_dofs(dh, "v");
  for (const auto& masters :
       std::vector<std::vector<AffineTerm>>{{{v[3], 2}}, {{v[3], 2}, {v[5] + 1, 3}}}) {
    ConstraintHandler ch(dh);
    ch.add(AffineConstraint{v[0], masters});
    check_apply(ch, {.fields = {{true, true}, {true, false}}});
  }
}

TEST(MultiPointConstraints, TheLaterOfAffineAndDirichletWins) {
  const Dofs dh(generate_grid(context(), Shape::line, {2}), {{"u"}});
  const auto dof = node_dofs(dh, "u");
  ConstraintHandler ch(dh);
  const auto left = [&] { return distributed(ch, {5, 5, 5})[dof[0]]; };
  ch.add(Dirichlet{"u", "left", [](const Vec<1>&, double t) { return t; }});
  ch.add(AffineConstraint{dof[0], {{dof[2], 2}}, 1});
  ch.update(4);
  EXPECT_EQ(left(), 11);
  ch.add(Dirichlet{"u", "right", 3.0});
  EXPECT_EQ(left(), 7);
  ch.add(Dirichlet{"u", "left", 8.0});
  EXPECT_EQ(left(), 8);
  EXPECT_EQ(ch.view().mpc_offsets, nullptr);
}

TEST(MultiPointConstraints, LongChainsTakeLinearTime) {
  const Index n = 100000;
  const Dofs dh(generate_grid(context(), Shape::line, {n}), {{"u"}});
  ConstraintHandler ch(dh);
  for (Index k = 1; k <= n; ++k) ch.add(AffineConstraint{k, {{k - 1, 1}}, 1});
  EXPECT_EQ(distributed(ch, std::vector<double>(n + 1, 5)).back(), n + 5);
  expect_error<InputError>([&] { ch.add(AffineConstraint{0, {{n, 1}}}); }, {"cycle"});
}

// u - h is equal on opposite sides, and no more dofs are tied than that needs.
TEST(MultiPointConstraints, EdgesAndCornersFollowOneMaster) {
  for (const CellKind kind : {CellKind(Shape::tetrahedron), CellKind(Shape::wedge),
                              CellKind(Shape::hexahedron, CellGeometry::serendipity)}) {
    const Dofs dh(generate_grid(context(), kind, {2}, {1e3}, {1e3 + 1e-3}),
                  {{"u", Family::lagrange, 2, 2}});
    const auto h = [](const Vec<3>& x, double t) { return Vec<2>{t * x[0] - x[2], x[1]}; };
    ConstraintHandler ch(dh);
    ch.add(Periodic{.field = "u", .pairs = both_ways, .jump = h});
    ch.add(Periodic{.field = "u", .pairs = {{"back", "front"}}, .jump = h});
    ch.update(3);
    EXPECT_EQ(dh.ndofs() - ch.n_constrained(), 2 * 4 * 4 * 4);
    const auto u = distributed(ch, random_values(dh.ndofs(), 1));
    const auto x = dh.dof_coordinates();
    std::map<long, double> by_class;
    for (Index dof = 0; dof < dh.ndofs(); ++dof) {
      long key = dof % 2;
      for (int d = 0; d < 3; ++d) key = 4 * key + std::lround((x[3 * dof + d] - 1e3) * 4e3) % 4;
      const double value = u[dof] - h({x[3 * dof], x[3 * dof + 1], x[3 * dof + 2]}, 3)[dof % 2];
      EXPECT_NEAR(by_class.try_emplace(key, value).first->second, value, 1e-11);
    }
  }
}

TEST(MultiPointConstraints, APinHoldsOnEitherSideInEitherOrder) {
  for (int variant = 0; variant < 4; ++variant) {
    GridBase grid = mixed_strip();
    grid.add_node_set("pin", {variant / 2 == 0 ? 0 : 7});
    const Dofs dh(grid, {{"u", Family::lagrange, 2}});
    ConstraintHandler ch(dh);
    if (variant % 2 == 0) ch.add(Dirichlet{"u", "pin", 4.0});
    ch.add(Periodic{"u", both_ways});
    if (variant % 2 == 1) ch.add(Dirichlet{"u", "pin", 4.0});
    const auto u = distributed(ch, random_values(dh.ndofs(), 1));
    for (const Index corner : {0, 3, 4, 7}) EXPECT_EQ(u[node_dofs(dh, "u")[corner]], 4);
  }
}

TEST(MultiPointConstraints, ASectorTurnsItsVectorsAndFixesItsAxis) {
  const Dofs dh(generate_grid(context(), Shape::triangle, {3}, {0}, {1}),
                {{"u", Family::lagrange, 1, 2}, {"p"}});
  const double c = std::cos(std::acos(0.0));
  const Tensor<2> clockwise = {Vec<2>{c, 1}, Vec<2>{-1, c}};
  const auto turn = [=](const Vec<2>& x) { return dot(x, clockwise); };
  ConstraintHandler ch(dh);
  ch.add(Periodic{.field = "u",
                  .pairs = {{"bottom", "left", turn, clockwise}},
                  .jump = [](const Vec<2>& x, double t) {
                    return Vec<2>{t * x[0], 0};
                  }});
  ch.add(Periodic{"p", {{"bottom", "left", turn}}});
  EXPECT_EQ(ch.n_constrained(), 2 * 4 + 3);
  check_apply(ch);
  check_apply(ch,
              {.components = {{true, false, true}, {false, true, false}, {true, false, false}}});
  ch.update(2);
  const auto u = distributed(ch, random_values(dh.ndofs(), 1));
  for (const double r : {0.0, 1 / 3.0, 1.0}) {
    const Index bottom = dof_at(dh, "u", Vec<2>{r, 0}), left = dof_at(dh, "u", Vec<2>{0, r});
    EXPECT_NEAR(u[bottom] - 2 * r, u[left + 1], 1e-15);
    EXPECT_NEAR(u[bottom + 1], -u[left], 1e-15);
  }
}

TEST(MultiPointConstraints, BadConstraintsAreRefusedAndChangeNothing) {
  auto grid = generate_grid<Quadrilateral>(context(), {2, 4}, {0, 0}, {1, 1});
  grid.add_node_set("half", [](const Vec<2>& x) { return x[0] == 0 && x[1] < 0.6; });
  grid.add_node_set("none", std::vector<Index>{});
  const Dofs dh(grid, {{"u"}, {"dg", Family::discontinuous_lagrange}});
  ConstraintHandler ch(dh);
  ch.add(Periodic{"u", {{"left", "right"}}});
  const auto before = distributed(ch, random_values(dh.ndofs(), 1));
  const auto refused = [&](const auto& condition, const std::vector<std::string>& parts) {
    expect_error<InputError>([&] { ch.add(condition); }, parts);
    EXPECT_EQ(distributed(ch, random_values(dh.ndofs(), 1)), before);
  };
  const double nan = std::nan("");
  refused(AffineConstraint{47}, {"dof 47", "0 to 46"});
  refused(AffineConstraint{1, {{-1, 1}}}, {"dof -1"});
  refused(AffineConstraint{1, {{2, nan}}}, {"weight nan"});
  refused(AffineConstraint{1, {}, nan}, {"constant nan"});
  refused(AffineConstraint{1, {{1, 0.5}}}, {"cycle", "dof 1"});
  refused(std::vector<AffineConstraint>{{5}, {1, {{2, 1}}}, {2, {{3, 1}}}, {3, {{1, 1}}}},
          {"cycle"});
  refused(Periodic{"u", {{"left", "half"}}}, {"no partner", "(0, 0.75)", "'left'"});
  refused(Periodic{"u", {{"half", "right"}}}, {"no partner", "(1, 0.75)", "'right'"});
  refused(Periodic{"u", {{"bottom", "top"}, {"left", "top"}}}, {"no partner"});
  refused(Periodic{"u", {{"left", "none"}}}, {"'none'", "empty"});
  refused(Periodic{"u", {{"left", "left"}}}, {"itself"});
  refused(Periodic{"u", {{"left", "rihgt"}}}, {"'rihgt'"});
  refused(Periodic{"u", {}}, {"no pair"});
  refused(Periodic{"dg", both_ways}, {"discontinuous"});
  refused(Periodic{"u", both_ways, {1}}, {"component 1"});
  refused(Periodic{"u", {{"left", "right", 1.0}}}, {"Vec<2> to a Vec<2>"});
  refused(Periodic{"u", {{"left", "right", {}, identity<2>()}}}, {"give a Tensor<1>"});
  refused(Periodic{.field = "u", .pairs = both_ways, .tolerance = nan}, {"tolerance nan"});
  refused(Periodic{"u", both_ways, {}, [](const Vec<2>& x) { return x[0]; }},
          {"contradicts", "at (0, "});
}

TEST(MultiPointConstraints, JumpsThatContradictLaterAreRefusedThen) {
  const auto dh = unit_square<1>(2, 2);
  ConstraintHandler ch(dh);
  const auto h = [](const Vec<2>& x, double t) { return x[0] * (1 + t * x[1]); };
  ch.add(Periodic{"u", {{"left", "right"}}, {}, h});
  ch.add(Periodic{"u", {{"bottom", "top"}}});
  const auto before = distributed(ch, random_values(dh.ndofs(), 1));
  expect_error<InputError>([&] { ch.update(1); }, {"contradicts", "time 1"});
  EXPECT_EQ(ch.time(), 0);
  EXPECT_EQ(distributed(ch, random_values(dh.ndofs(), 1)), before);
}

TEST(MultiPointConstraints, AContradictingAffineConstraintIsReportedUntilItIsReplaced) {
  const Dofs dh(generate_grid(context(), Shape::line, {2}), {{"u"}});
  const auto dof = node_dofs(dh, "u");
  ConstraintHandler ch(dh);
  ch.add(Periodic{"u", {{"left", "right"}}});
  ch.add(AffineConstraint{dof[0], {{dof[2], 1}}, 1});
  expect_error<InputError>([&] { distributed(ch, {5, 5, 5}); }, {"contradicts", "at (-1)"});
  ch.add(AffineConstraint{dof[0], {{dof[1], 2}}});
  const auto u = distributed(ch, {5, 5, 5});
  EXPECT_EQ(u[dof[0]], 2 * u[dof[1]]);
  EXPECT_EQ(u[dof[0]], u[dof[2]]);
}

TEST(MultiPointConstraints, ToleranceIsRelativeToTheMesh) {
  auto grid = generate_grid<Quadrilateral>(context(), {2, 4}, {0, 0}, {1e-9, 1e-9});
  grid.transform_coordinates([](const Vec<2>& x) { return Vec<2>{x[0], x[1] * (1 + 1e5 * x[0])}; });
  ConstraintHandler ch(Dofs(grid, {{"u"}}));
  Periodic condition{"u", {{"left", "right"}}};
  expect_error<InputError>([&] { ch.add(condition); }, {"no partner", "tolerance"});
  condition.tolerance = 1e-3;
  ch.add(condition);
  EXPECT_EQ(ch.n_constrained(), 5);
}

TEST(MultiPointConstraints, StaleMatricesAreRefusedAndKept) {
  const auto dh = unit_square<1>(4, 4);
  ConstraintHandler ch(dh);
  auto K = allocate_matrix(dh, ch);
  auto f = allocate_vector(dh);
  K.fill(1);
  auto constrained = K;
  const auto data = apply(ch, constrained);
  const auto before = dense(K);
  ch.add(Periodic{"u", both_ways});
  expect_error<InputError>([&] { apply(ch, constrained, f); }, {"added after"});
  expect_error<InputError>([&] { apply(ch, K, f); }, {"no room", "allocate_matrix(dh, ch)"});
  EXPECT_EQ(dense(K), before);
  expect_error<InputError>([&] { apply_rhs(data, f); }, {"added after"});
}

}  // namespace
}  // namespace cementite::test
