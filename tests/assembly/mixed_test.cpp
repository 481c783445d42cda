// Grids of several kinds of cell, and fields on subdomains.

#include <numeric>

#include "assembly/mixed_meshes.hpp"

namespace cementite::test {
namespace {

struct Diffusion {
  static constexpr bool symmetric = true;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        fe(i) += qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += dot(qp.shape_gradient(i), qp.shape_gradient(j)) * qp.dV();
        }
      }
    }
  }
};

struct DiffusionAtPoint {
  template <class Cell, class Point, class U, class Gradient>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, U, const Gradient& gradient) const {
    return Flux{Absent{}, gradient};
  }
};

// The diagonal of Diffusion's Ke as fe, read back from the whole matrix.
struct WholeDiagonal {
  static constexpr bool whole_matrix = true;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    Diffusion{}(cell, Ke, fe);
    for (int i = 0; i < cell.ndofs(); ++i) fe(i) = Ke(i, i);
  }
};

struct Stiffness {
  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        fe(i) += dot(qp.position(), qp.shape_value(i)) * qp.dV();
        const auto stress =
            2 * qp.shape_symmetric_gradient(i) + qp.shape_divergence(i) * identity<3>();
        for (auto j : cell.trial_functions())
          Ke(i, j) += ddot(stress, qp.shape_gradient(j)) * qp.dV();
      }
    }
  }
};

// A vector field and a scalar one; the second feels the first, and not the other way round.
struct Coupled {
  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto v : cell.test_functions(field<0>)) {
        for (auto u : cell.trial_functions(field<0>)) {
          Ke(v, u) += dot(qp.shape_value(v), qp.shape_value(u)) * qp.dV();
        }
      }
      for (auto q : cell.test_functions(field<1>)) {
        fe(q) += qp.shape_value(q) * qp.dV();
        for (auto u : cell.trial_functions(field<0>)) {
          Ke(q, u) += qp.shape_value(q) * qp.shape_divergence(u) * qp.dV();
        }
      }
    }
  }
};

struct Moments {
  template <class Cell, class Point>
  KOKKOS_FUNCTION Vec<4> operator()(const Cell&, const Point& qp) const {
    return {1, qp.position()[0], qp.position()[1], qp.position()[2]};
  }
};

struct PositionTimesNormal {
  template <class Cell, class Point>
  KOKKOS_FUNCTION Tensor<3> operator()(const Cell&, const Point& qp) const {
    return outer(qp.position(), qp.normal());
  }
};

template <int Dim>
double linear(const Vec<Dim>& x) {
  return 1 + 2 * x[0] - 3 * x[1] + 0.5 * x[Dim - 1];
}

// With linear values on the boundary, the solution is linear inside.
template <class Dofs, class Routine, class Exact>
void expect_patch_test(const Dofs& dh, const Routine& routine, const Exact& exact) {
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  Assembler(dh).assemble(routine, K, f);
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "boundary", exact});
  ASSERT_LT(ch.n_constrained(), dh.ndofs());
  f.fill(0);
  apply(ch, K, f);
  auto expected = allocate_vector(dh);
  interpolate(dh, "u", exact, expected);
  expect_close(solve(K, f, {.solver = Solver::direct}), expected, 1e-11);
}

TEST(PatchTest, PassesOnDistortedMixedGrids) {
  const auto stretch = [](const Vec<3>& x) { return Vec<3>{linear(x), x[0] - x[2], 2 * x[1]}; };
  for (int k = 0; k < 3; ++k) {
    SCOPED_TRACE(hybrids[k]);
    const GridBase grid = fixture(hybrids[k], k == 0 ? 0.04 : 0.008);
    for (int order = k == 0 ? 1 : 2; order <= 2; ++order) {
      for (const Family family : {Family::lagrange, Family::serendipity}) {
        if (family == Family::serendipity && (order == 1 || k == 1)) continue;
        expect_patch_test(any_dofs<3>(grid, order, family), Diffusion{}, linear<3>);
        expect_patch_test(any_dofs<3, 3>(grid, order, family), Stiffness{}, stretch);
      }
    }
  }
  for (const int order : {1, 2, 3}) {
    expect_patch_test(any_dofs<2>(fixture("overlap-v41.msh", 0.04), order), Diffusion{}, linear<2>);
  }
}

TEST(PatchTest, PassesWithNonConformingElements) {
  for (const Shape shape : {Shape::tetrahedron, Shape::hexahedron}) {
    const bool simplex = shape == Shape::tetrahedron;
    Grid<AnyCell<3>> grid(
        context(), distorted(generate_grid(context(), shape, {3}).to_host(), simplex ? 0.1 : 0));
    grid.transform_coordinates([](const Vec<3>& x) {
      return Vec<3>{x[0] + 0.3 * x[1], x[1] - 0.2 * x[2], 2 * x[2]};
    });
    grid.add_facet_set("boundary", Topology(grid).boundary_facets());
    const auto dh =
        any_dofs<3>(grid, 1, simplex ? Family::crouzeix_raviart : Family::rannacher_turek);
    expect_patch_test(dh, Diffusion{}, linear<3>);
  }
}

TEST(MixedGrid, HasItsVolumeAndCentroid) {
  for (const char* name : hybrids) {
    const auto dh = any_dofs<3>(fixture(name), 1);
    const Vec<4> moments = integrate(dh, Moments{});
    EXPECT_LT(norm(moments - Vec<4>{3, 2.5, 1.5, 2.5}), 1e-11) << name;
    EXPECT_NEAR(integrate(dh, dh.grid().cell_set("wedges"), Moments{})[0], 1, 1e-11);
  }
}

TEST(MixedGrid, ObeysTheDivergenceTheoremInEachCell) {
  for (const char* name : hybrids) {
    const auto dh = any_dofs<3>(fixture(name, 0.008), 2);
    for (Index cell = 0; cell < dh.grid().n_cells(); cell += 3) {
      std::vector<FacetIndex> facets;
      for (int f = 0; f < reference_shape(dh.grid().kind(cell).shape).n_facets; ++f)
        facets.push_back({cell, f});
      const Tensor<3> error = integrate(dh, facets, PositionTimesNormal{}) -
                              integrate(dh, std::vector<Index>{cell}, Moments{})[0] * identity<3>();
      EXPECT_LT(ddot(error, error), 1e-26) << name << ", cell " << cell;
    }
  }
}

TEST(MixedGrid, AssemblesAlikeInEveryWay) {
  const auto dh = any_dofs<3, 3>(fixture(hybrids[2], 0.008), 2, Family::serendipity);
  for (auto K : {allocate_matrix(dh), allocate_block_matrix(dh)}) {
    auto f = allocate_vector(dh);
    Assembler(dh).assemble(Stiffness{}, K, f);
    expect_all_ways_agree([&](Strategy s) { return Assembler(dh, s); }, Stiffness{}, K, f);
  }
}

TEST(MixedGrid, KernelsOfTheirOwnAgreeWithTheTabulatedOne) {
  const auto any = any_dofs<3>(fixture(hybrids[0], 0.04), 1);
  const DofHandler<AnyGrid<3>, Lagrange<1>> dh(any);
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  Assembler(any).assemble(Diffusion{}, K, f);
  expect_all_ways_agree([&](Strategy s) { return Assembler(dh, s); }, Diffusion{}, K, f);

  const auto x = random_vector(dh);
  const MatrixFree free(dh, DiffusionAtPoint{});
  expect_close(product(free, x), product(K, x));
  expect_close(free.diagonal(), K.diagonal());

  auto load = f;
  const auto stored = Assembler(dh).element_matrices(Diffusion{}, load);
  expect_close(load, f);
  expect_close(product(stored, x), product(K, x));
  const std::vector<double> vectors = stored.host_vectors();
  std::vector<double> sums(dh.ndofs());
  std::size_t next = 0;
  for (const Index dof : dh.cell_dofs()) {
    if (dof >= 0) sums[dof] += vectors.at(next++);
  }
  expect_close({dh.map(), sums}, f);

  Assembler(any).assemble(WholeDiagonal{}, load);
  expect_close(load, K.diagonal());
  expect_error<InputError>([&] { DofHandler<AnyGrid<3>, Lagrange<2>>{any}; }, {"not of the types"});
}

TEST(MixedGrid, AssemblesInSinglePrecisionFarFromTheOrigin) {
  Grid<AnyCell<3>> grid(fixture(hybrids[1]));
  grid.transform_coordinates([](const Vec<3>& x) { return x + Vec<3>{1e6, 0, 0}; });
  const auto dh = any_dofs<3>(grid, 2);
  auto f = allocate_vector<float>(dh);
  auto K = allocate_matrix<float>(dh);
  Assembler(dh).assemble(Diffusion{}, K, f);
  EXPECT_NEAR(sum(f), 3, 1e-5);
  auto y = allocate_vector<float>(dh);
  interpolate(
      dh, "u", [](const Vec<3>& x) { return x[1]; }, y);
  EXPECT_NEAR(dot(y, product(K, y)), 3, 1e-4);
}

TEST(MixedGrid, NamesWhatItCannotDo) {
  const GridBase grid = fixture(hybrids[0]);
  expect_error<InputError>([&] { any_dofs<3>(grid, 3); }, {"order 3", "1 to 2"});
  expect_error<InputError>([&] { Grid<Tetrahedron, Hexahedron, Wedge>{grid}; },
                           {"pyramid", "AnyGrid<3>"});
  const auto dh = any_dofs<3>(grid, 1);
  CustomQuadrature rule = any_rule(2);
  rule.erase(Shape::wedge);
  expect_error<InputError>([&] { Assembler(dh, rule); }, {"no points for a wedge"});

  MeshData mesh = generate_grid(context(), Shape::wedge, {2}).to_host();
  std::swap_ranges(&mesh.cells[30], &mesh.cells[33], &mesh.cells[33]);
  const auto inverted = any_dofs<3>(GridBase(context(), mesh), 1);
  auto K = allocate_matrix(inverted);
  auto f = allocate_vector(inverted);
  expect_error<InputError>([&] { Assembler(inverted).assemble(Diffusion{}, K, f); },
                           {"cell 5", "inverted"});
}

AnyDofs<3, 3, 1> with_pressure_on(const GridBase& grid, const std::string& set,
                                  DofOrder order = DofOrder::local) {
  return AnyDofs<3, 3, 1>(DofHandler(Grid<AnyCell<3>>(grid), order, Field{"u", Lagrange<2, 3>{}},
                                     Field{"p", Lagrange<1>{}, set}));
}

TEST(Subdomain, HasItsFieldsOnlyThere) {
  const auto dh = with_pressure_on(fixture(hybrids[0]), "hexes");
  EXPECT_EQ(dh.ndofs(),
            3 * 504 + 27);  // the nodes of the second-order file, and of 2 x 2 x 2 cells
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  Assembler(dh).assemble(Coupled{}, K, f);
  EXPECT_NEAR(sum(f), 1, 1e-11);
  auto u = allocate_vector(dh);
  auto q = allocate_vector(dh);
  interpolate(
      dh, "u", [](const Vec<3>& x) { return 2 * x; }, u);
  interpolate(dh, "p", 1.0, q);
  EXPECT_NEAR(dot(q, product(K, u)), 6, 1e-11);
  expect_all_ways_agree([&](Strategy s) { return Assembler(dh, s); }, Coupled{}, K, f);
}

TEST(Subdomain, LeavesOutCellsThatHaveNoField) {
  auto grid = generate_grid<Hexahedron>(context(), {4, 2, 2});
  grid.add_cell_set("half", [](const Vec<3>& x) { return x[0] >= 0; });
  grid.add_cell_set("none", std::vector<Index>{});
  const DofHandler dh(grid, Field{"u", Lagrange<1>{}, "half"});
  EXPECT_EQ(dh.ndofs(), 27);
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  Assembler(dh).assemble(Diffusion{}, K, f);
  EXPECT_NEAR(sum(f), 4, 1e-13);
  FacetAssembler(AnyDofs<3, 1>(dh), "left").assemble(Diffusion{}, K, f);
  EXPECT_EQ(norm(f), 0);
  expect_error<InputError>(
      [&] {
        DofHandler(grid, Field{"u", Lagrange<1>{}, "none"});
      },
      {"'none'", "empty"});
  expect_error<InputError>(
      [&] {
        DofHandler(grid, Field{"u", Lagrange<1>{}, "hlaf"});
      },
      {"'hlaf'", "'half'"});
}

TEST(CouplingMask, DropsOnlyZeros) {
  const auto dh = with_pressure_on(fixture(hybrids[0], 0.04), "cap");
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  Assembler(dh).assemble(Coupled{}, K, f);
  Coupling coupling;
  coupling.components = {{true, false, false, false},
                         {false, true, false, false},
                         {false, false, true, false},
                         {true, true, true, false}};
  auto masked = allocate_matrix(dh, coupling);
  EXPECT_LT(masked.nnz(), K.nnz() / 2);
  Assembler(dh).assemble(Coupled{}, masked, f);
  const auto x = random_vector(dh);
  expect_close(product(masked, x), product(K, x));
  expect_all_ways_agree([&](Strategy s) { return Assembler(dh, s); }, Coupled{}, masked, f);

  coupling.components[3][1] = false;
  auto narrow = allocate_matrix(dh, coupling);
  expect_error<InputError>([&] { Assembler(dh).assemble(Coupled{}, narrow, f); }, {"cell", "mask"});
}

TEST(Renumbering, ByFieldOrByPermutationKeepsTheMatrix) {
  const auto dh = with_pressure_on(fixture(hybrids[0], 0.04), "hexes", DofOrder::by_field);
  auto p = allocate_vector(dh);
  interpolate(dh, "p", 1.0, p);
  const auto marks = p.to_host();
  EXPECT_TRUE(std::is_sorted(marks.begin(), marks.end()));

  // The pressures first, and the other nodes backwards.
  const auto n = static_cast<Index>(dh.ndofs());
  std::vector<Index> to(n);
  for (Index dof = 0; dof < n; ++dof)
    to[dof] = dof < n - 27 ? n - 3 - dof + 2 * (dof % 3) : n - 1 - dof;
  const auto permuted = [&](const DofHandlerBase& other, const Vector<double>& x) {
    std::vector<double> values(n);
    for (Index dof = 0; const double value : x.to_host()) values[to[dof++]] = value;
    return Vector<double>(other.map(), values);
  };
  const auto action = [](const auto& dofs, const Vector<double>& x) {
    auto K = allocate_matrix(dofs);
    auto f = allocate_vector(dofs);
    Assembler(dofs).assemble(Coupled{}, K, f);
    return product(K, x);
  };
  const auto other = dh.renumbered(to);
  const auto x = random_vector(dh);
  expect_close(action(other, permuted(other, x)), permuted(other, action(dh, x)));

  std::swap(to[0], to[1]);
  expect_error<InputError>([&] { (void)dh.renumbered(to); }, {"dofs 0 and 1", "adjacent"});
  to[0] = -1;
  expect_error<InputError>([&] { (void)dh.renumbered(to); }, {"dof 0 to -1"});
}

// Adds 1 to the state, and takes the old state as a source.
struct Count {
  PointDataView<double> state;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix&, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      state.store(qp, state.committed(qp) + 1);
      for (auto i : cell.test_functions())
        fe(i) += state.committed(qp) * qp.shape_value(i) * qp.dV();
    }
  }
};

struct Divergence {
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point& qp) const {
    return qp.function_divergence(u);
  }
};

TEST(PointState, ComesFromAnotherHandlerAndCommitsOrRollsBack) {
  const auto dh = any_dofs<3>(fixture(hybrids[0]), 1);
  const auto flow = any_dofs<3, 3>(dh.grid(), 2);
  auto v = allocate_vector(flow);
  interpolate(
      flow, "u",
      [](const Vec<3>& x) {
        return Vec<3>{x[0] * x[0], 0, 0};
      },
      v);
  const Assembler cells(dh);
  PointData<double> state(cells);
  state.fill(flow, Divergence{std::as_const(v).view()});
  auto K = allocate_matrix(dh);
  auto f = allocate_vector(dh);
  const auto total = [&] {
    cells.assemble(Count{state.view()}, K, f);
    return sum(f);
  };
  EXPECT_NEAR(total(), 5, 1e-10);  // 2 x over the body
  state.roll_back();
  state.commit();
  EXPECT_NEAR(total(), 5, 1e-10);
  state.commit();
  EXPECT_NEAR(total(), 8, 1e-10);
}

}  // namespace
}  // namespace cementite::test
