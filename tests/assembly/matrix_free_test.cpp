#include <numeric>

#include "assembly/matrix_free_problems.hpp"
#include "cementite/fem/assembly/point_data.hpp"
#include "cementite/fem/dofs/allocate.hpp"
#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/grid/cell_data.hpp"
#include "cementite/fem/solvers/solve.hpp"

namespace cementite::test {
namespace {

struct Diffusion {
  double k;

  template <class Cell, class Point, class Value, class Gradient>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Value&,
                                  const Gradient& grad_u) const {
    return Flux{Absent{}, k * grad_u};
  }
};

struct UnitSource {
  template <class Cell, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Vector& fe) const {
    for (const auto qp : cell.quadrature_points()) {
      for (const auto i : cell.test_functions()) fe(i) += qp.shape_value(i) * qp.dV();
    }
  }
};

TEST(MatrixFree, SolvesTheConstrainedProblemAsFerriteDoes) {
  const auto grid = generate_grid<Hexahedron>(context(), {20, 20, 20});
  const DofHandler dh(grid, Field{"u", Lagrange<1>{}});
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", {"left", "right", "top", "bottom"}, 1.0});
  auto f = allocate_vector(dh);
  Assembler(dh).assemble(UnitSource{}, f);

  const MatrixFree A(dh, Diffusion{1.0});
  expect_reference("seed_f64", "K_trace", sum(A.diagonal()));
  const auto constrained = constrain(ch, A, f);
  expect_reference("seed_f64", "f_norm_applied", norm(f));
  const auto u = solve(constrained, f, {.rtol = 1e-12});
  expect_reference("seed_f64", "u_norm", norm(u));
  expect_reference("seed_f64", "u_max", maximum(u));
  expect_reference("seed_f64", "u_sum", sum(u));
}

// On the host, also with the slices that a GPU would take.
template <class Problem, class Cell, class Interpolation>
void expect_assembled() {
  const DofHandler dh(crooked_grid<Cell>(), Field{"u", Interpolation{}});
  const HostMatrix<double, Cell, DefaultQuadrature, Interpolation, typename Problem::Routine>
      expected(dh, {});
  const Assembler cells(dh);
  auto K = allocate_matrix(dh);
  auto f = random_vector<double>(dh);
  cells.assemble(routine_of(Problem{}), K, f);
  expect_same_operator(dh, K, expected);
  EXPECT_EQ(norm(f), 0);
  auto sliced = allocate_matrix(dh);
  detail::AssemblerAccess::run<detail::Output::both, true>(cells, routine_of(Problem{}), &sliced,
                                                           &f, true);
  expect_same_operator(dh, sliced, expected);
}

TEST(PhysicsRoutine, AssemblesTheSameMatrix) {
  static_assert(detail::PhysicsRoutine<Elasticity>::symmetric &&
                !detail::PhysicsRoutine<Transport>::symmetric);
  expect_assembled<Transport, Triangle, Lagrange<1>>();
  expect_assembled<Transport, Hexahedron, Lagrange<2>>();
  expect_assembled<Elasticity, Tetrahedron, Lagrange<1, 3>>();
  expect_assembled<Exchange, Quadrilateral, Lagrange<2, 2>>();
}

struct StorePositions {
  PointDataView<Vec<3>> positions;

  template <class Cell, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Vector&) const {
    for (const auto qp : cell.quadrature_points()) positions.store(qp, qp.position());
  }
};

// Transport, with its positions from point data, times a number for each cell.
struct StoredTransport {
  PointDataView<Vec<3>> positions;
  CellDataView<const double> scales;

  template <class Cell, class Point, class Value, class Gradient>
  KOKKOS_FUNCTION auto operator()(const Cell& cell, const Point& qp, const Value& u,
                                  const Gradient& grad_u) const {
    struct {
      Vec<3> x;
      [[nodiscard]] KOKKOS_FUNCTION Vec<3> position() const { return x; }
    } const stored{positions.committed(qp)};
    return Transport{}(cell, stored, scales[cell.id()] * u, scales[cell.id()] * grad_u);
  }
};

// The host meets the cells in the grid's order.
struct ScaledTransport {
  const std::vector<double>* scales;
  mutable std::size_t next = 0;

  template <class Cell, class Matrix>
  void operator()(const Cell& cell, Matrix& Ke) const {
    Transport::Routine{}(cell, Ke);
    for (int k = 0; k < Cell::n_dofs * Cell::n_dofs; ++k) {
      Ke(k / Cell::n_dofs, k % Cell::n_dofs) *= (*scales)[next];
    }
    ++next;
  }
};

template <class Cell, int Order>
void expect_data_is_read() {
  const auto grid = crooked_grid<Cell>({7, 5, 3});
  const DofHandler dh(grid, Field{"u", Lagrange<Order>{}});
  const Assembler cells(dh);
  PointData<Vec<3>> positions(cells);
  auto f = allocate_vector(dh);
  cells.assemble(StorePositions{positions.view()}, f);
  positions.commit();
  std::vector<double> scales(grid.n_cells());
  std::iota(scales.begin(), scales.end(), 1.0);
  const CellData<double> data(grid, scales);
  expect_matrix_free(
      dh, StoredTransport{positions.view(), data.view()},
      HostMatrix<double, Cell, DefaultQuadrature, Lagrange<Order>, ScaledTransport>(dh, {&scales}));
}

TEST(MatrixFree, ReadsCellDataAndPointData) {
  expect_data_is_read<Hexahedron, 2>();
  expect_data_is_read<Tetrahedron, 1>();
}

TEST(MatrixFree, FollowsTheGridAndNamesAnInvertedCell) {
  auto grid = crooked_grid<Hexahedron>();
  const DofHandler dh(grid, Field{"u", Lagrange<1>{}});
  const MatrixFree A(dh, Diffusion{1.0});
  const auto x = random_vector<double>(dh);
  const auto before = product(MatrixFree(dh, Diffusion{2.0}), x);
  grid.transform_coordinates([](const Vec<3>& at) { return 2 * at; });
  expect_close(product(A, x), before, "twice the size");

  // Folds the last of the seven columns of cells back over its neighbour.
  grid.transform_coordinates([](const Vec<3>& at) {
    return Vec<3>{at[0] > 1.8 ? 1 : at[0], at[1], at[2]};
  });
  const std::vector<std::string> message{"cell 6 ", "inverted"};
  expect_error<InputError>([&] { product(A, x); }, message);
  expect_error<InputError>([&] { (void)A.diagonal(); }, message);
  expect_error<InputError>([&] { MatrixFree(dh, Diffusion{1.0}); }, message);
}

TEST(MatrixFree, RefusesTheVectorsOfAnotherHandler) {
  const DofHandler dh(crooked_grid<Hexahedron>(), Field{"u", Lagrange<1>{}});
  const DofHandler other(crooked_grid<Hexahedron>({2, 2, 2}), Field{"u", Lagrange<1>{}});
  const MatrixFree A(dh, Diffusion{1.0});
  auto own = allocate_vector(dh);
  auto foreign = allocate_vector(other);
  expect_error<InputError>([&] { A.apply(foreign, own); }, {"operator and x"});
  expect_error<InputError>([&] { A.apply(own, foreign); }, {"operator and y"});
}

TEST(MatrixFree, TakesAGridWithNoCells) {
  MeshData mesh;
  mesh.kinds = {Shape::hexahedron};
  const DofHandler dh(Grid<Hexahedron>(context(), mesh), Field{"u", Lagrange<1>{}});
  const MatrixFree A(dh, Diffusion{1.0});
  EXPECT_EQ(product(A, allocate_vector(dh)).size(), 0);
  EXPECT_EQ(A.diagonal().size(), 0);
}

}  // namespace
}  // namespace cementite::test
