// Whole problems, from the grid to the solution, against values that other programs computed.

#include <Eigen/SparseCholesky>
#include <cementite.hpp>
#include <cmath>
#include <string_view>

#include "cementite/fem/solvers/eigen.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

struct Heat {
  double source = 1;
  CellDataView<const double> conductivity = {};  // 1 if not given

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    const double k = conductivity.values != nullptr ? conductivity[cell.id()] : 1;
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        fe(i) += source * qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += k * dot(qp.shape_gradient(i), qp.shape_gradient(j)) * qp.dV();
        }
      }
    }
  }
};

// An inflow of q - h u.
struct Inflow {
  double q;
  double h;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        fe(i) += q * qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += h * qp.shape_value(i) * qp.shape_value(j) * qp.dV();
        }
      }
    }
  }
};

template <class Cell>
struct Box {
  using Dofs = DofHandler<Grid<Cell>, Lagrange<1>>;

  explicit Box(double boundary_value)
      : dh(Grid<Cell>(generate_grid(context(), Cell::shape, {20})), Field{"u", Lagrange<1>{}}),
        ch(dh) {
    ch.add(Dirichlet{"u", {"left", "right", "top", "bottom"}, boundary_value});
  }

  Dofs dh;
  ConstraintHandler ch;
};

template <class T>
void expect_system(const std::string& name, const std::string& suffix, const CsrMatrix<T>& K,
                   const Vector<T>& f) {
  double squares = 0;
  for (const double value : K.to_host().values) squares += value * value;
  expect_reference(name, "K_frobenius" + suffix, std::sqrt(squares));
  expect_reference(name, "K_trace" + suffix, sum(K.diagonal()));
  expect_reference(name, "f_sum" + suffix, sum(f));
  expect_reference(name, "f_norm" + suffix, norm(f));
}

template <class Cell, class T>
void check_case(const std::string& name, const Box<Cell>& box, CsrMatrix<T> K) {
  const bool seed = Cell::dim == 3;  // the table has more rows for these
  auto f = allocate_vector<T>(box.dh);
  Assembler(box.dh).assemble(Heat{}, K, f);
  const Vector<T> load = f;
  expect_reference(name, "ndofs", static_cast<double>(box.dh.ndofs()));
  expect_reference(name, "nnz", static_cast<double>(K.nnz()));
  expect_reference(name, "n_constrained", static_cast<double>(box.ch.n_constrained()));
  expect_system(name, "", K, f);
  apply(box.ch, K, f);
  if (seed) {
    expect_system(name, "_applied", K, f);
    expect_reference(name, "mean_diagonal", K.diagonal().to_host()[box.ch.constrained_dofs()[0]]);
  }
  for (const Solver solver : {Solver::automatic, Solver::direct}) {
    const Vector<T> u = solve(K, f, {.solver = solver});
    expect_reference(name, "u_norm", norm(u));
    expect_reference(name, "u_max", maximum(u));
    expect_reference(name, "u_dot_f", dot(u, load));
    if (seed) expect_reference(name, "u_sum", sum(u));
  }
}

template <class T, class Cell>
void check_both_widths(const std::string& name, const Box<Cell>& box) {
  check_case(name, box, allocate_matrix<T, std::int32_t>(box.dh));
  check_case(name, box, allocate_matrix<T, std::int64_t>(box.dh));
}

TEST(Reference, SeedInDouble) { check_both_widths<double>("seed_f64", Box<Hexahedron>(1)); }

TEST(Reference, SeedInFloat) { check_both_widths<float>("seed_f32", Box<Hexahedron>(1)); }

TEST(Reference, Heat2d) { check_both_widths<double>("heat2d", Box<Quadrilateral>(0)); }

TEST(Reference, SeedFromElementMatrices) {
  const Box<Hexahedron> box(1);
  auto f = allocate_vector(box.dh);
  const auto A = Assembler(box.dh).element_matrices(Heat{}, f);
  expect_error<SolverError>([&] { (void)solve(A, f); }, {"no boundary condition fixes"});
  const auto constrained = constrain(box.ch, A, f);
  expect_reference("seed_f64", "f_norm_applied", norm(f));
  expect_reference("seed_f64", "u_max", maximum(solve(constrained, f)));
}

TEST(Reference, Heat2dThroughEigen) {
  const Box<Quadrilateral> box(0);
  auto K = allocate_matrix(box.dh);
  auto f = allocate_vector(box.dh);
  Assembler(box.dh).assemble(Heat{}, K, f);
  apply(box.ch, K, f);
  const Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factors(to_eigen(K));
  const Vector<double> u = from_eigen(box.dh.map(), factors.solve(to_eigen(f)));
  expect_reference("heat2d", "u_norm", norm(u));
  expect_error<InputError>([&] { to_eigen<std::int8_t>(K); }, {"3721 entries", "std::int64_t"});
}

// The temperatures are those that scikit-fem gives on this mesh.
template <class T, int Order>
void check_heat_sink(double lowest, double highest, double tolerance) {
  const auto grid = read_grid<Tetrahedron>(context(), data_path("meshes/heat-sink.msh"));
  const DofHandler dh(grid, Field{"u", Lagrange<Order>{}});
  CellData<double> k(grid, 200.0);
  k.set("copper", 390);
  auto K = allocate_matrix<T>(dh);
  auto f = allocate_vector<T>(dh);
  Assembler(dh).assemble(Heat{0, k.view()}, K, f);
  FacetAssembler(dh, "chip").add(Inflow{2e5, 0}, K, f);
  expect_error<SolverError>([&] { (void)solve(K, f); }, {"no boundary condition fixes"});
  FacetAssembler(dh, "air").add(Inflow{50 * 25, 50}, K, f);
  for (const Solver solver : {Solver::cg, Solver::direct}) {
    const Vector<T> u = solve(K, f, {.solver = solver});
    EXPECT_NEAR(minimum(u), lowest, tolerance * lowest);
    EXPECT_NEAR(maximum(u), highest, tolerance * highest);
  }
}

TEST(Reference, HeatSinkInDouble) { check_heat_sink<double, 2>(51.65622295, 57.10869676, 1e-9); }

// Only weak convection holds it, so rounding K costs three or four digits.
TEST(Reference, HeatSinkInFloat) { check_heat_sink<float, 1>(51.70628464, 56.93224859, 1e-3); }

std::uint64_t largest_transfer = 0;

void note_copy(Kokkos::Profiling::SpaceHandle to, const char*, const void*,
               Kokkos::Profiling::SpaceHandle from, const char* source, const void*,
               std::uint64_t bytes) {
  // A fill is reported as a copy of the array's size, from a source of one of these names.
  const bool fill = std::string_view(source) == "Scalar" || std::string_view(source) == "(none)";
  if (!fill && std::string_view(to.name) != from.name) {
    largest_transfer = std::max(largest_transfer, bytes);
  }
}

// The largest copy between host and device that `action` makes, in bytes.
template <class Action>
std::uint64_t measure_transfers(const Action& action) {
  largest_transfer = 0;
  Kokkos::Tools::Experimental::set_begin_deep_copy_callback(note_copy);
  action();
  Kokkos::Tools::Experimental::set_begin_deep_copy_callback(nullptr);
  return largest_transfer;
}

TEST(Transfers, OnlyScalarsCrossBetweenAssemblyAndSolution) {
  if (!on_gpu) GTEST_SKIP() << "this back end has one memory space";
  const Box<Hexahedron> box(1);
  auto K = allocate_matrix(box.dh);
  auto f = allocate_vector(box.dh);
  auto u = allocate_vector(box.dh);
  Assembler(box.dh).assemble(Heat{}, K, f);
  const auto constrain_and_solve = [&] {
    apply(box.ch, K, f);
    solve(K, f, u);
  };
  EXPECT_LE(measure_transfers(constrain_and_solve), 8 * sizeof(double));
  expect_reference("seed_f64", "u_max", maximum(u));
  EXPECT_EQ(measure_transfers([&] { (void)u.to_host(); }), 9261 * sizeof(double));
}

}  // namespace
}  // namespace cementite::test
