#include "cementite/fem/dofs/constraints.hpp"

#include <cmath>
#include <limits>

#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/dof_handler.hpp"
#include "cementite/fem/grid/generate.hpp"
#include "linalg/matrices.hpp"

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

TEST(Constraints, NodeSetsTakeVerticesAndYieldToFacetSets) {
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
  ch.add(Dirichlet{"u", "nothing", [](const Vec<2>& x) { return x[0]; }});
  ch.add(Dirichlet{"u", "pins", 1.0});
  EXPECT_EQ(ch.n_constrained(), 2);
  ch.add(Dirichlet{"u", "edge", 2.0});
  const auto values = prescribed(ch);
  const double o = untouched;
  const double expected[] = {o, o, o, 2, 2, 1, 2, o, o};
  for (int i = 0; i < 9; ++i) EXPECT_EQ(values[dofs[i]], expected[i]) << i;
}

template <class T>
std::vector<double> dense(const CsrMatrix<T>& K) {
  const HostCsr<T> host = K.to_host();
  const std::size_t n = host.offsets.size() - 1;
  std::vector<double> A(n * n);
  for (std::size_t i = 0; i < n; ++i) {
    for (auto at = host.offsets[i]; at < host.offsets[i + 1]; ++at) {
      A[i * n + host.columns[at]] = host.values[at];
    }
  }
  return A;
}

template <class T>
void expect_near(const std::vector<T>& values, const std::vector<double>& expected, double error) {
  ASSERT_EQ(values.size(), expected.size());
  for (std::size_t i = 0; i < values.size(); ++i) ASSERT_NEAR(values[i], expected[i], error) << i;
}

// Against the definition, carried out on a dense copy of a matrix with no symmetry.
template <class T>
void check_apply(const ConstraintHandler& ch, CsrMatrix<T> K) {
  const auto n = static_cast<std::size_t>(K.map()->n_owned());
  Kokkos::deep_copy(K.values(),
                    detail::to_device(context().space(), "K", random_values<T>(K.nnz(), 1)));
  const auto load = random_values<T>(n, 2);
  const auto x = random_values<T>(n, 3);
  const auto g = prescribed(ch);
  std::vector<double> A = dense(K), b(load.begin(), load.end()), diagonal(n), product(n);
  double m = 0;
  for (std::size_t i = 0; i < n; ++i) m += std::abs(A[i * n + i]) / static_cast<double>(n);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      if (g[j] != untouched) b[i] -= A[i * n + j] * g[j];
      if (g[i] != untouched || g[j] != untouched) A[i * n + j] = i == j ? m : 0;
      product[i] += A[i * n + j] * x[j];
    }
    if (g[i] != untouched) b[i] = m * g[i];
    diagonal[i] = A[i * n + i];
  }
  const double error = 100 * std::numeric_limits<T>::epsilon();

  const Opaque action(K);
  Vector<T> f(K.map(), load);
  const auto constrained = constrain(ch, action, f);
  Vector<T> y(K.map());
  constrained.apply(Vector<T>(K.map(), x), y);
  expect_near(f.to_host(), b, error);
  expect_near(y.to_host(), product, error);
  expect_near(constrained.diagonal().to_host(), diagonal, error);

  f = Vector<T>(K.map(), load);
  apply(ch, K, f);
  expect_near(f.to_host(), b, error);
  expect_near(dense(K), A, error);
}

TEST(Constraints, MatricesAndOperatorsFollowTheDefinition) {
  const DofHandler dh(generate_grid<Triangle>(context(), {3, 2}), Field{"u", Lagrange<2, 2>{}});
  ConstraintHandler ch(dh);
  check_apply(ch, allocate_matrix(dh));
  ch.add(Dirichlet{"u", "left", [](const Vec<2>& x) { return x; }});
  ch.add(Dirichlet{"u", "top", 0.5, {1}});
  check_apply(ch, allocate_matrix(dh, ch));
  check_apply(ch, allocate_matrix<float, std::int64_t>(dh));
  check_apply(ch, allocate_block_matrix<double>(dh));
  check_apply(ch, allocate_block_matrix<float>(dh));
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
