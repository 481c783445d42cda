// Sums the samples in each cell, and then the cells around each node in a fixed order. The values
// of shape functions do not depend on a cell's geometry, so one table serves a whole block of
// cells.

#include "cementite/fem/post/detail/moments.hpp"

#include "cementite/core/device/divisor.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/elements/basis.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/diagnostics/checks.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

// The shape functions of a block's field, as [node][point].
std::vector<double> shape_values(const CellBlock& block,
                                 const std::vector<QuadraturePoint>& points) {
  const FieldInfo& field = block.fields[0];
  const Basis& basis = Basis::of(block.kind.shape, field.family, field.order);
  std::vector<double> table(basis.size() * points.size());
  for (std::size_t q = 0; q < points.size(); ++q) {
    const double* x = points[q].coordinates;
    const std::vector<double> values = basis.evaluate({x[0], x[1], x[2]}).values;
    for (std::size_t n = 0; n < values.size(); ++n) table[n * points.size() + q] = values[n];
  }
  return table;
}

// Fills the block's rows of `sums`, [position][local node][component], and lowers `bad_cell` to
// each owned cell with a sum that is not finite.
void sum_in_cells(const DofHandlerBase& dofs, const CellBlock& block,
                  const std::vector<QuadraturePoint>& points, const SampleTable& samples,
                  const DeviceArray<double>& sums, const DeviceArray<Index>& bad_cell) {
  const ExecutionSpace& space = dofs.context().space();
  const char* label = "Cementite::L2Projector::cell_moments";
  const auto values = to_device(space, label, shape_values(block, points));
  const auto n_points = static_cast<int>(points.size());
  const Index* ids = numbering(dofs).cell_ids.data();
  const Index n_owned = dofs.grid().n_owned_cells();
  const Index first = block.first;
  const int n_nodes = block.fields[0].n_nodes;
  const int stride = numbering(dofs).nodes_per_cell;
  const int width = samples.n_components;
  for_each(
      space, label, GlobalIndex{block.count - block.n_outer} * width, KOKKOS_LAMBDA(GlobalIndex k) {
        const GlobalIndex position = first + k / width;
        const auto c = static_cast<int>(k % width);
        const double* own = samples.at(ids[position], 0) + c;
        // Several nodes at a time, so that a sample is loaded less often and the sums overlap.
        constexpr int batch = 5;
        for (int node = 0; node < n_nodes; node += batch) {
          double partial[batch] = {};
          for (int q = 0; q < n_points; ++q) {
            CEMENTITE_UNROLL
            for (int n = 0; n < batch; ++n)
              partial[n] +=
                  values(min(node + n, n_nodes - 1) * n_points + q) * own[GlobalIndex{q} * width];
          }
          CEMENTITE_UNROLL
          for (int n = 0; n < batch; ++n) {
            if (node + n < n_nodes) sums((position * stride + node + n) * width + c) = partial[n];
          }
          if (!is_finite(partial[0]) && ids[position] < n_owned)
            Kokkos::atomic_fetch_min(bad_cell.data(), ids[position]);
        }
      });
  space.fence();  // the kernel reads the table
}

}  // namespace

Vector<double> moments(const DofHandlerBase& dofs, const CustomQuadrature& rule,
                       const SampleTable& weighted) {
  const ExecutionSpace& space = dofs.context().space();
  const GridBase& grid = dofs.grid();
  const Numbering& nodes = numbering(dofs);
  const char* label = "Cementite::L2Projector::moments";
  const int width = weighted.n_components;
  const auto sums =
      allocate<double>(space, label, static_cast<GlobalIndex>(nodes.cell_nodes.size()) * width);
  const auto bad_cell = allocate_filled<Index>(space, label, 1, grid.n_cells());
  for (const CellBlock& block : nodes.blocks) {
    if (block.count == 0 || block.fields[0].n_nodes == 0) continue;
    sum_in_cells(dofs, block, rule.at(block.kind.shape), weighted, sums, bad_cell);
  }
  agree_on_errors(dofs.context().communicator(), [&] {
    if (const Index cell = read(space, bad_cell, 0); cell < grid.n_cells()) {
      throw InputError(text("cannot project: in ", grid.describe_cell(cell),
                            " a value is not finite, or its dof handler has no dofs; mend the "
                            "value, or give the projector a cell set without that cell"));
    }
  });

  const Incidence around = make_incidence(space, nodes.cell_nodes, nodes.n_nodes);
  Vector<double> f(dofs.map());
  double* to = f.view().data;
  const Divisor components(width);
  for_each(
      space, label, f.size(), KOKKOS_LAMBDA(Index dof) {
        const Index node = dof / components;
        double sum = 0;
        for (Index k = around.offsets(node); k < around.offsets(node + 1); ++k)
          sum += sums(GlobalIndex{around.entries(k)} * width + dof % components);
        to[dof] = sum;
      });
  if (first_not_finite(f) >= 0) {
    throw InputError(
        "cannot project: the values overflow; choose units that bring them nearer to 1");
  }
  return f;
}

}  // namespace cementite::detail
