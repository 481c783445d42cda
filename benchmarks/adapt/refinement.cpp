// Times `adapt`, the new dof handler and `transfer`. A linear function must arrive unchanged.

#include <algorithm>
#include <cementite.hpp>

#include "../peers.hpp"
#include "cases.hpp"

using namespace cementite;

namespace benchmark {
namespace {

using LinearDofs = DofHandler<Grid<AnyCell<3>>, Lagrange<1>>;

// Marks a share of the cells of [-1, 1]^3: at random, or those in a slab at one end of an axis.
struct MarkShare {
  GridView grid;
  double share;
  bool scattered;
  int axis;

  KOKKOS_FUNCTION Mark operator()(Index cell) const {
    double place = 0;  // evenly spread over [0, 1)
    if (scattered) {
      std::uint64_t bits = (static_cast<std::uint64_t>(cell) + 1) * 0x9E3779B97F4A7C15U;
      bits = (bits ^ bits >> 32U) * 0xBF58476D1CE4E5B9U;
      place = static_cast<double>(bits >> 32U) / 4294967296.0;
    } else {
      for (int n = 0; n < grid.nodes_per_cell; ++n) {
        const double x = grid.coordinates[GlobalIndex{3} * grid.nodes(cell)[n] + axis];
        place += (x + 1) / (2 * grid.nodes_per_cell);
      }
    }
    return place < share ? Mark::refine : Mark::keep;
  }
};

// `interpolate` would evaluate the function on the host, which takes longer than all else here.
Vector<double> linear_function(const LinearDofs& dh) {
  auto u = allocate_vector(dh);
  double* values = u.view().data;
  const double* x = detail::numbering(dh).coordinates.data();
  detail::for_each(
      dh.context().space(), "benchmark::linear_function", u.size(),
      KOKKOS_LAMBDA(GlobalIndex k) { values[k] = x[3 * k] + 2 * x[3 * k + 1] - 3 * x[3 * k + 2]; });
  return u;
}

FigureRow time_refinement(const AdaptBench& bench, const std::string& name,
                          const Grid<AnyCell<3>>& grid, bool scattered) {
  const Field field{"u", Lagrange<1>{}};
  const LinearDofs dh(grid, field);
  const auto u = linear_function(dh);
  const auto marks = map_cells(grid, MarkShare{grid.view(), 0.1, scattered, 0});
  std::vector<double> adapting, numbering, transferring;
  double new_cells = 0;
  for (int run = 0; run <= bench.options.repeats; ++run) {
    Stopwatch watch(bench.context);
    const auto finer = adapt(grid, marks);
    const double adapt_ms = watch.lap_ms();
    const LinearDofs finer_dh(finer, field);
    const double dofs_ms = watch.lap_ms();
    auto v = transfer(dh, u, finer_dh);
    const double transfer_ms = watch.lap_ms();
    if (run > 0) {
      adapting.push_back(adapt_ms);
      numbering.push_back(dofs_ms);
      transferring.push_back(transfer_ms);
      continue;
    }
    const double size = norm(v);
    v -= linear_function(finer_dh);
    checked(name, norm(v) / size, 1e-13);
    new_cells = static_cast<double>(finer.n_global_cells());
  }
  return {name,
          {{"cells", static_cast<double>(grid.n_global_cells())},
           {"new_cells", new_cells},
           {"adapt_ms", median(adapting)},
           {"dofs_ms", median(numbering)},
           {"transfer_ms", median(transferring)}}};
}

FigureRow ask_mfem(const std::string& name, bool tetrahedra, int boxes, bool scattered) {
  const auto phases = ask_peer("mfem", {.name = name,
                                        .tetrahedra = tetrahedra,
                                        .boxes = boxes,
                                        .task = Problem::refinement,
                                        .scattered = scattered});
  FigureRow row{name, {{"cells", phases.front().work}, {"new_cells", phases.back().work}}};
  for (const Measurement& phase : phases)
    row.figures.emplace_back(phase.variant + "_ms", 1e3 * phase.seconds.front());
  return row;
}

void run_shape(const AdaptBench& bench, bool tetrahedra) {
  const auto boxes =
      static_cast<int>(std::max(5L, std::lround((tetrahedra ? 120 : 160) * bench.options.scale)));
  const auto name = [&](bool scattered, const char* variant) {
    return std::string("refine/") + (tetrahedra ? "tetrahedra/" : "hexahedra/") +
           (scattered ? "scattered/" : "contiguous/") + variant;
  };
  for (const bool adapted : {false, true}) {
    const char* variant = adapted ? "adapted" : "fresh";
    if (!bench.wants(name(true, variant)) && !bench.wants(name(false, variant))) continue;
    Grid<AnyCell<3>> grid(
        generate_grid(bench.context, tetrahedra ? Shape::tetrahedron : Shape::hexahedron, {boxes}));
    // One layer of boxes, which the contiguous marks then cross.
    if (adapted) grid = adapt(grid, map_cells(grid, MarkShare{grid.view(), 1.0 / boxes, false, 2}));
    for (const bool scattered : {true, false}) {
      if (!bench.wants(name(scattered, variant))) continue;
      bench.report(time_refinement(bench, name(scattered, variant), grid, scattered));
    }
  }
  if (!has_peer("mfem") || bench.context.communicator().size() > 1) return;
  for (const bool scattered : {true, false}) {
    if (!bench.wants(name(scattered, "mfem"))) continue;
    bench.report(ask_mfem(name(scattered, "mfem"), tetrahedra, boxes, scattered));
  }
}

}  // namespace

void run_refinement(const AdaptBench& bench) {
  for (const bool tetrahedra : {true, false}) run_shape(bench, tetrahedra);
}

}  // namespace benchmark
