// The scheme of Ferrite's GPU how-to: one sweep for each colour, each worker with its mapped points
// and its Ke in global memory, and a search of the row for each entry.

#include <cementite/core/device/arrays.hpp>
#include <cementite/fem/assembly/cells_view.hpp>
#include <cementite/fem/grid/coloring.hpp>

#include "reassembly.hpp"

namespace benchmark {
namespace {

template <class Cells>
struct ColorKernel {
  static constexpr int n = Cells::Values::n_dofs;
  static constexpr int n_points = Cells::Values::n_points;
  static constexpr int per_point = 4 * n + 1;  // each function's value and gradient, and dV
  static constexpr int per_worker = n_points * per_point + n * n + n;

  Cells cells;
  DeviceArray<Index> color;
  DeviceArray<double> buffers;  // [entry][worker]
  Index n_workers;
  MatrixView<double> K;
  VectorView<double> f;

  KOKKOS_FUNCTION void operator()(Index worker) const {
    const auto at = [&](int entry) -> double& { return buffers(entry * n_workers + worker); };
    const auto shape = [&](int q, int i, int d) -> double& {
      return at(q * per_point + 4 * i + d);
    };
    const auto dV = [&](int q) -> double& { return shape(q, n, 0); };
    const auto Ke = [&](int i, int j) -> double& { return at(n_points * per_point + i * n + j); };
    const auto fe = [&](int i) -> double& { return Ke(n, i); };

    for (Index k = worker; k < static_cast<Index>(color.size()); k += n_workers) {
      const auto cell = cells[color(k)];
      for (const auto& qp : cell.quadrature_points()) {
        dV(qp.index()) = qp.dV();
        for (auto i : cell.test_functions()) {
          shape(qp.index(), i, 3) = qp.shape_value(i);
          for (int d = 0; d < 3; ++d) shape(qp.index(), i, d) = qp.shape_gradient(i)[d];
        }
      }
      for (int i = 0; i < n * n + n; ++i) Ke(0, i) = 0;
      for (int q = 0; q < n_points; ++q) {
        for (int i = 0; i < n; ++i) {
          const Vec<3> test{shape(q, i, 0), shape(q, i, 1), shape(q, i, 2)};
          const double measure = dV(q);
          fe(i) += shape(q, i, 3) * measure;
          for (int j = 0; j < n; ++j) {
            Ke(i, j) += dot(test, Vec<3>{shape(q, j, 0), shape(q, j, 1), shape(q, j, 2)}) * measure;
          }
        }
      }
      for (int i = 0; i < n; ++i) {
        const Index row = cell_dof(cell, i);
        f[row] += fe(i);
        for (int j = 0; j < n; ++j) K.values[K.pattern.find(row, cell_dof(cell, j))] += Ke(i, j);
      }
    }
  }
};

}  // namespace

void run_how_to(const Bench& bench, const std::string& name, int boxes) {
  Measurement m{name, "the how-to's scheme"};
  if (!bench.wanted(m.name, m.variant)) return;
  const auto& space = bench.context.space();
  const Grid<Hexahedron> grid(make_cube(bench, Shape::hexahedron, bench.boxes(boxes), false));
  reset_peak_memory();
  const DofHandler dofs(grid, DofOrder::first_visit, Field{"u", Lagrange<1>{}});
  auto K = allocate_matrix(dofs);
  auto f = allocate_vector(dofs);
  std::vector<DeviceArray<Index>> colors;
  for (const auto& color : create_coloring(grid, ColoringAlgorithm::greedy)) {
    colors.push_back(detail::to_device(space, "benchmark::color", color));
  }

  const auto cells = cells_view<Hexahedron>(dofs);
  using Kernel = ColorKernel<std::remove_const_t<decltype(cells)>>;
  const Index n_workers = space.concurrency();
  const DeviceArray<double> buffers("benchmark::buffers", n_workers * Kernel::per_worker);
  const auto assemble = [&] {
    K.fill(0);
    f.fill(0);
    for (const auto& color : colors) {
      Kokkos::parallel_for("benchmark::how_to",
                           Kokkos::RangePolicy<ExecutionSpace>(space, 0, n_workers),
                           Kernel{cells, color, buffers, n_workers, K.view(), f.view()});
    }
  };
  assemble();
  m.peak_bytes = peak_memory();
  m.error = check(m.name + " " + m.variant, dofs, K, &f);
  set_limits(m, dofs, K, Kernel::n_points);
  m.seconds = bench.time(assemble);
  bench.report(m);
}

}  // namespace benchmark
