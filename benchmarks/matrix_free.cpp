#include <cementite/fem/assembly/matrix_free.hpp>

#include "bench.hpp"

namespace benchmark {
namespace {

using namespace cementite;

struct Diffusion {
  double k = 1;

  template <class Cell, class Point>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, double, const Vec<3>& grad_u) const {
    return Flux{Absent{}, k * grad_u};
  }
};

struct Hooke {
  double lambda = 1.2, mu = 0.8;

  template <class Cell, class Point>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Vec<3>&,
                                  const Tensor<3>& grad_u) const {
    return Flux{Absent{}, lambda * trace(grad_u) * identity<3>() + 2 * mu * symmetric(grad_u)};
  }
};

// Bytes: the cells, the grid's nodes, x and y.
void time_products(const Bench& bench, Measurement m, const DofHandlerBase& dofs,
                   const MatrixFree<double>& A, double operations_per_cell) {
  m.error = check<double>(m.name, dofs, A, nullptr);
  std::vector<double> values(dofs.ndofs());
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = std::sin(static_cast<double>(k));
  const Vector<double> x(dofs.map(), values);
  Vector<double> y(dofs.map());
  m.seconds = bench.time([&] { A.apply(x, y); });
  m.peak_bytes = peak_memory();
  m.work = static_cast<double>(dofs.ndofs());
  m.unit = "dofs";
  const double n_cells = dofs.grid().n_cells();
  m.bytes = 4 * n_cells * dofs.fields()[0].n_nodes + 24.0 * dofs.grid().n_nodes() + 16 * m.work;
  m.operations = n_cells * operations_per_cell;
  bench.report(m);
}

template <int Order>
void run_order(const Bench& bench, int boxes) {
  const Measurement m{"action" + std::to_string(Order), "matrix-free"};
  if (bench.wanted(m.name, m.variant)) {
    const Grid<Hexahedron> grid(make_cube(bench, Shape::hexahedron, bench.boxes(boxes), false));
    reset_peak_memory();
    const DofHandler dofs(grid, Field{"u", Lagrange<Order>{}});
    // At each point: map the cell (50), map the gradient and the flux (18), and eight passes along
    // a line, there and back.
    time_products(bench, m, dofs, MatrixFree(dofs, Diffusion{}),
                  dofs.ndofs_per_cell() * (68 + 16 * (Order + 1)));
  }
  bench.run_peers({.name = m.name, .boxes = boxes, .order = Order, .task = Problem::action});
}

template <class Rule>
void run_tet10(const Bench& bench, const std::string& variant, const Rule& rule) {
  const Measurement m{"tet10-action", variant};
  if (!bench.wanted(m.name, m.variant)) return;
  const Grid<QuadraticTetrahedron> grid(make_straight_cube(bench, bench.boxes(70)));
  const DofHandler dofs(grid, Field{"u", Lagrange<2, 3>{}});
  const int n_points = Assembler(dofs, rule).n_points();
  reset_peak_memory();
  // Map the cell (50), and at each point sum the gradient and spread the flux (90 each).
  time_products(bench, m, dofs, MatrixFree(dofs, Hooke{}, rule), 50 + 180 * n_points);
}

}  // namespace

void run_matrix_free(const Bench& bench) {
  run_order<1>(bench, 128);
  run_order<2>(bench, 56);
  run_order<3>(bench, 32);
  run_tet10(bench, "matrix-free", QuadratureRule<2>{});
  run_tet10(bench, "matrix-free, default rule", DefaultQuadrature{});
}

}  // namespace benchmark
