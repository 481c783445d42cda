#include "cementite/fem/dofs/constraints.hpp"

#include <cmath>
#include <set>

#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/dof_handler.hpp"
#include "cementite/fem/grid/generate.hpp"
#include "cementite/fem/grid/topology.hpp"
#include "dofs/dense.hpp"
#include "dofs/mixed_strip.hpp"
#include "support/fields.hpp"

namespace cementite::test {
namespace {

constexpr double untouched = -77;

// Each dof's prescribed value, or `untouched`.
std::vector<double> prescribed(const ConstraintHandler& ch) {
  auto u = allocate_vector(ch.dof_handler());
  u.fill(untouched);
  apply(ch, u);
  return u.to_host();
}

template <class Cell, int Order>
void check_facets() {
  SCOPED_TRACE(detail::text(name(Cell::shape), " of order ", Order));
  constexpr int dim = Cell::dim;
  const Grid<Cell> grid(generate_grid(context(), Cell::shape, {3}));
  const DofHandler dh(grid, Field{"u", Lagrange<Order>{}});
  const auto x = dh.dof_coordinates();
  for (const auto& entry : grid.facet_sets()) {
    const std::string& set = entry.first;
    const int axis = set == "left" || set == "right"   ? 0
                     : set == "bottom" || set == "top" ? dim - 1
                                                       : 1;
    const double side = set == "left" || set == "bottom" || set == "front" ? -1 : 1;
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", set, [](const Vec<dim>& p) { return p[0] + 10 * p[dim - 1]; }});
    const auto values = prescribed(ch);
    std::vector<Index> expected;
    for (Index i = 0; i < dh.ndofs(); ++i) {
      const bool on = std::abs(x[i * dim + axis] - side) < 1e-12;
      if (on) expected.push_back(i);
      EXPECT_NEAR(values[i], on ? x[i * dim] + 10 * x[i * dim + dim - 1] : untouched, 1e-12);
    }
    EXPECT_EQ(ch.constrained_dofs(), expected);
    EXPECT_EQ(ch.n_constrained(), std::lround(std::pow(3 * Order + 1, dim - 1)));
  }
}

template <class Cell>
void check_orders() {
  check_facets<Cell, 1>();
  check_facets<Cell, 2>();
  check_facets<Cell, 3>();
}

TEST(Constraints, TakeExactlyTheNodesOnEachSide) {
  check_orders<Line>();
  check_orders<Triangle>();
  check_orders<Quadrilateral>();
  check_orders<Tetrahedron>();
  check_orders<Hexahedron>();
}

TEST(Constraints, TheLaterConditionWins) {
  const DofHandler dh(generate_grid<Quadrilateral>(context(), {2, 2}), Field{"u", Lagrange<1>{}});
  ConstraintHandler ch(dh);
  EXPECT_EQ(ch.n_constrained(), 0);
  ch.add(Dirichlet{"u", {"left", "right"}, 1});
  ch.add(Dirichlet{"u", {"top"}, 2.0});
  EXPECT_EQ(ch.n_constrained(), 7);
  const auto x = dh.dof_coordinates();
  const auto values = prescribed(ch);
  for (int i = 0; i < 9; ++i) {
    EXPECT_EQ(values[i], x[2 * i + 1] > 0.5 ? 2 : std::abs(x[2 * i]) > 0.5 ? 1 : untouched);
  }
}

TEST(Constraints, ComponentsOfALaterField) {
  const DofHandler dh(generate_grid<Line>(context(), {1}), Field{"p", Lagrange<2>{}},
                      Field{"u", Lagrange<1, 3>{}});
  const auto dofs = dh.cell_dofs();
  const auto in_cell_order = [&](const Dirichlet& condition) {
    ConstraintHandler ch(dh);
    ch.add(condition);
    const auto values = prescribed(ch);
    std::vector<double> result;
    result.reserve(dofs.size());
    for (const Index dof : dofs) result.push_back(values[dof]);
    return result;
  };
  const double o = untouched;
  using Values = std::vector<double>;
  EXPECT_EQ(in_cell_order({"u", "left", 4.0}), (Values{o, o, o, 4, 4, 4, o, o, o}));
  EXPECT_EQ(in_cell_order({"u", "right", 4.0, {1}}), (Values{o, o, o, o, o, o, o, 4, o}));
  EXPECT_EQ(in_cell_order({"u", "left", Vec<3>{1, 2, 3}}), (Values{o, o, o, 1, 2, 3, o, o, o}));
  const auto pair = [](const auto& x) { return Vec<2>{x[0], 5}; };
  EXPECT_EQ(in_cell_order({"u", {"left", "right"}, pair, {2, 0}}),
            (Values{o, o, o, 5, o, -1, 5, o, 1}));
}

TEST(Constraints, NodeSetsTakeWhatTheyCoverAndYieldToFacetSets) {
  MeshData mesh;
  mesh.kinds = {Shape::triangle};
  mesh.coordinates = {9, 9, 0, 0, 1, 0, 0, 1};  // no cell uses node 0
  mesh.cells = {1, 2, 3};
  mesh.node_sets = {{"pins", {0, 2, 3}}, {"edge", {3}}, {"nothing", {}}};
  mesh.facet_sets = {{"edge", {{0, 0}}}};
  const DofHandler dh(Grid<Triangle>(context(), mesh), Field{"p", Lagrange<1>{}},
                      Field{"u", Lagrange<2>{}});
  const auto dofs = dh.cell_dofs();
  ConstraintHandler ch(dh);
  expect_error<InputError>([&] { ch.add(Dirichlet{"u", "nothing", 0.0}); }, {"empty"});
  ch.add(Dirichlet{"u", "pins", 1.0});
  EXPECT_EQ(ch.n_constrained(), 3);
  ch.add(Dirichlet{"u", "edge", 2.0});
  const auto values = prescribed(ch);
  const double o = untouched;
  const double expected[] = {o, o, o, 2, 2, 1, 2, 1, o};
  for (int i = 0; i < 9; ++i) EXPECT_EQ(values[dofs[i]], expected[i]) << i;
}

TEST(Constraints, TakeExactlyTheNodesOfEveryFamilyOnEveryKindOfCell) {
  for (const CellKind kind : all_cell_kinds()) {
    GridBase grid = generate_grid(context(), kind, {2});
    const int dim = grid.dimension();
    const auto nodes = grid.to_host().coordinates;
    std::vector<Index> even;
    for (Index n = 0; n < grid.n_nodes(); n += 2) even.push_back(n);
    grid.add_node_set("even", even);
    grid.add_node_set("left nodes", facet_nodes(grid, grid.facet_set("left")));
    for (const FieldInfo& field : all_fields(kind.shape, 1)) {
      SCOPED_TRACE(detail::text(name(kind), " ", name(field.family), " ", field.order));
      const Dofs dh(grid, {field});
      const auto x = dh.dof_coordinates();
      const auto cell_dofs = dh.cell_dofs();
      // By cell, as a discontinuous field also has nodes where a cell only touches the side.
      std::set<Index> on_left, on_even;
      for (const FacetIndex& facet : grid.facet_set("left")) {
        for (int k = 0; k < dh.ndofs_per_cell(); ++k) {
          const Index dof = cell_dofs[facet.cell * dh.ndofs_per_cell() + k];
          if (x[dof * dim] < -1 + 1e-9) on_left.insert(dof);
        }
      }
      ConstraintHandler ch(dh);
      ch.add(Dirichlet{"u", "left", 1.0});
      EXPECT_EQ(ch.constrained_dofs(), std::vector(on_left.begin(), on_left.end()));

      if (field.family != Family::discontinuous_lagrange) {
        EXPECT_EQ(set_dofs(dh, "u", "left nodes"), set_dofs(dh, "u", "left"));
      }

      const auto by_node = node_dofs(dh, "u");
      for (const Index n : even) {
        Index lowest = -1;
        for (auto dof = static_cast<Index>(dh.ndofs()) - 1; dof >= 0; --dof) {
          const auto near = [](double a, double b) { return std::abs(a - b) < 1e-9; };
          if (!std::equal(&x[dof * dim], &x[dof * dim] + dim, &nodes[n * dim], near)) continue;
          on_even.insert(lowest = dof);
        }
        EXPECT_EQ(by_node[n], lowest);
      }
      if (on_even.empty()) continue;
      EXPECT_TRUE(std::ranges::includes(set_dofs(dh, "u", "even"), on_even));
    }
  }
}

TEST(Constraints, MixedCellsAndSubdomains) {
  const AnyGrid<2> grid(mixed_strip());
  const DofHandler dh(grid, Field{"p", Lagrange<2>{}, "triangles"}, Field{"u", Lagrange<2, 2>{}},
                      Field{"c", DiscontinuousLagrange<0>{}});
  const auto x = dh.dof_coordinates();
  const auto places = [&](const char* field, const char* set) {
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{field, set, 1.0, {0}});
    std::multiset<double> found;
    for (const Index dof : ch.constrained_dofs()) found.insert(x[2 * dof] + 10 * x[2 * dof + 1]);
    return found;
  };
  using Places = std::multiset<double>;
  EXPECT_EQ(places("u", "bottom"), (Places{0, 0.5, 1, 1.5, 2, 2.5, 3}));
  EXPECT_EQ(places("p", "bottom"), (Places{2, 2.5, 3}));
  EXPECT_EQ(places("p", "seam"), (Places{2, 7, 12}));  // named from the side that lacks p
  expect_error<InputError>([&] { places("p", "left"); }, {"'left'", "reaches none", "'triangles'"});
  expect_error<InputError>([&] { places("c", "left"); }, {"order 0", "weakly"});
}

TEST(Constraints, UpdateKeepsTheOrderOfConditions) {
  const DofHandler dh(generate_grid<Quadrilateral>(context(), {2, 2}), Field{"u", Lagrange<1>{}});
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "bottom", 7.0});
  ch.add(Dirichlet{"u", "left", [](const Vec<2>& x, double t) { return x[1] + 1 / (t + 1); }});
  ch.add(Dirichlet{"u", "top", [](const Vec<2>& x) { return x[0]; }});
  const auto expect_time = [&](double t) {
    const auto values = prescribed(ch);
    EXPECT_EQ(ch.time(), t);
    EXPECT_DOUBLE_EQ(values[dof_at(dh, "u", Vec<2>{0, -1})], 7);
    EXPECT_DOUBLE_EQ(values[dof_at(dh, "u", Vec<2>{-1, -1})], -1 + 1 / (t + 1));
    EXPECT_DOUBLE_EQ(values[dof_at(dh, "u", Vec<2>{-1, 1})], -1);
  };
  expect_time(0);
  ch.update(3);
  expect_time(3);
  expect_error<InputError>([&] { ch.update(-1); }, {"inf at (-1, ", "time -1"});
  expect_error<InputError>([&] { ch.update(std::nan("")); }, {"time is nan"});
  ch.add(Dirichlet{"u", "right", [](const auto&, auto t) { return t; }});
  expect_time(3);
  EXPECT_EQ(prescribed(ch)[dof_at(dh, "u", Vec<2>{1, 0})], 3);
}

TEST(Constraints, InterpolateFillsOneField) {
  const Dofs dh(mixed_strip(), {{"p", Family::lagrange, 1, 1, "triangles"},
                                {"u", Family::discontinuous_lagrange, 2, 2}});
  auto u = allocate_vector(dh);
  interpolate(
      dh, "p", [](const Vec<2>& x) { return polynomial(x.components, 2, 1, 0); }, u);
  EXPECT_EQ(u.to_host()[dof_at(dh, "u", Vec<2>{0.5, 0.5}, 1)], 0);
  const auto both = [](const Vec<2>& x) {
    return Vec<2>{polynomial(x.components, 2, 2, 0), polynomial(x.components, 2, 2, 1)};
  };
  interpolate(dh, "u", both, u);
  expect_near(u.to_host(), sample_polynomials(dh).to_host(), 1e-14);

  auto v = allocate_vector<float>(dh);
  interpolate(dh, "u", Vec<2>{1, 100}, v, "triangles");
  EXPECT_EQ(sum(v), 12 * 101);
  expect_error<InputError>([&] { interpolate(dh, "u", Vec<3>{}, v); }, {"3 values for 2"});
  expect_error<InputError>([&] { interpolate(dh, "p", 1.0, v, "squares"); }, {"'squares'"});
  expect_error<InputError>([&] { dof_at(dh, "p", Vec<2>{0, 0}); }, {"(0, 0)", "(2, 0)"});
}

TEST(Constraints, MatricesAndOperatorsFollowTheDefinition) {
  const DofHandler dh(generate_grid<Triangle>(context(), {3, 2}), Field{"u", Lagrange<2, 2>{}});
  ConstraintHandler ch(dh);
  check_apply(ch);
  ch.add(Dirichlet{"u", "left", [](const Vec<2>& x, double t) { return (1 + t) * x; }});
  ch.add(Dirichlet{"u", "top", 0.5, {1}});
  check_apply(ch);
}

TEST(Constraints, AZeroMatrixStillGetsItsValues) {
  const DofHandler dh(generate_grid<Line>(context(), {1}), Field{"u", Lagrange<1>{}});
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", {"left", "right"}, 3.0});
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  apply(ch, K, f);
  EXPECT_EQ(dense(K), (std::vector<double>{1, 0, 0, 1}));
  EXPECT_EQ(f.to_host(), (std::vector<double>{3, 3}));
}

template <class Operator>
concept Constrainable = requires(ConstraintHandler ch, Vector<> f) {
  constrain(ch, std::declval<Operator>(), f);
};
static_assert(Constrainable<CsrMatrix<>&> && !Constrainable<CsrMatrix<>>);

TEST(Constraints, BadConditionsAreRefusedAndChangeNothing) {
  const auto grid = generate_grid<Quadrilateral>(context(), {2, 2});
  const DofHandler dh(grid, Field{"u", Lagrange<1, 2>{}});
  ConstraintHandler ch(dh);
  const auto refused = [&](const Dirichlet& condition, const std::vector<std::string>& parts) {
    expect_error<InputError>([&] { ch.add(condition); }, parts);
    EXPECT_EQ(ch.n_constrained(), 0);
  };
  refused({"u", {"left", "rihgt"}, 1.0}, {"'rihgt'", "right", "bottom"});
  refused({"u", std::vector<std::string>{}, 1.0}, {"names no set"});
  refused({"v", "left", 1.0}, {"v", "u"});
  refused({"u", "left", 1.0, {2}}, {"component 2", "0 to 1"});
  refused({"u", "left", 1.0, {1, 1}}, {"twice"});
  refused({"u", "left", Vec<3>{}}, {"3 values for 2 components"});
  refused({"u", "left", std::nan("")}, {"nan", "finite"});
  refused({"u", "left", [](const Vec<2>& x) { return 1 / (x[1] - 1); }}, {"inf at (-1, 1)"});
  refused({"u", "left", [](const Vec<1>& x) { return x[0]; }}, {"take a Vec<2>"});

  const DofHandler other(grid, Field{"u", Lagrange<1, 2>{}});
  auto K = allocate_matrix(other);
  auto f = allocate_vector(other);
  expect_error<InputError>([&] { apply(ch, K, f); }, {"same DofHandler"});
  expect_error<InputError>([&] { apply(ch, f); }, {"same DofHandler"});
}

}  // namespace
}  // namespace cementite::test
