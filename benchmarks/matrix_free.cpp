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

template <int Order>
void run_order(const Bench& bench, int boxes) {
  Measurement m{"action" + std::to_string(Order), "matrix-free"};
  if (bench.wanted(m.name, m.variant)) {
    const Grid<Hexahedron> grid(make_cube(bench, Shape::hexahedron, bench.boxes(boxes), false));
    reset_peak_memory();
    const DofHandler dofs(grid, Field{"u", Lagrange<Order>{}});
    const MatrixFree A(dofs, Diffusion{});
    m.error = check<double>(m.name, dofs, A, nullptr);

    std::vector<double> values(dofs.ndofs());
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = std::sin(static_cast<double>(k));
    const Vector<double> x(dofs.map(), values);
    Vector<double> y(dofs.map());
    m.seconds = bench.time([&] { A.apply(x, y); });
    m.peak_bytes = peak_memory();
    m.work = static_cast<double>(dofs.ndofs());
    m.unit = "dofs";
    // Bytes: the cells, the vertices, x and y. Operations, at each point: map the cell (50), map
    // the gradient and the flux (18), and eight passes along a line, there and back.
    const double points = 1.0 * grid.n_cells() * dofs.ndofs_per_cell();
    m.bytes = 4 * points + 24.0 * grid.n_nodes() + 16 * m.work;
    m.operations = points * (68 + 16 * (Order + 1));
    bench.report(m);
  }
  bench.run_peers({.name = m.name, .boxes = boxes, .order = Order, .task = Problem::action});
}

}  // namespace

void run_matrix_free(const Bench& bench) {
  run_order<1>(bench, 128);
  run_order<2>(bench, 56);
  run_order<3>(bench, 32);
}

}  // namespace benchmark
