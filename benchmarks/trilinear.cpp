#include <cementite/fem/dofs/constraints.hpp>

#include "reassembly.hpp"

namespace benchmark {
namespace {

// From a grid on the device to the first constrained matrix: all is allocated and built anew.
void run_setup(const Bench& bench, const Case& cube) {
  Measurement m{cube.name, "symmetric"};
  if (!bench.wanted(m.name, m.variant)) return;
  const Grid<Hexahedron> grid(make_cube(bench, Shape::hexahedron, bench.boxes(cube.boxes), false));
  const auto set_up = [&](bool with_check) {
    const DofHandler dofs(grid, Field{"u", Lagrange<1>{}});
    ConstraintHandler constraints(dofs);
    constraints.add(Dirichlet{"u", {"left", "right", "top", "bottom"}, 1.0});
    auto K = allocate_matrix(dofs, constraints);
    auto f = allocate_vector(dofs);
    Assembler(dofs).assemble(SymmetricHeat{}, K, f);
    if (with_check) m.error = check(m.name, dofs, K, &f);
    apply(constraints, K, f);
    m.matrix_bytes = matrix_bytes(K);
  };
  set_up(true);
  reset_peak_memory();
  m.work = grid.n_cells();
  m.seconds = bench.time([&] { set_up(false); });
  m.peak_bytes = peak_memory();
  bench.report(m);
}

}  // namespace

void run_trilinear(const Bench& bench) {
  const auto run = [&](const Case& cube, const Variant& variant, const auto& routine) {
    reassemble<Hexahedron>(bench, cube, variant, Lagrange<1>{}, DefaultQuadrature{}, routine);
  };
  const Case cube{"hex1", 128};
  run(cube, {"symmetric"}, SymmetricHeat{});
  run(cube, {"general"}, Heat{});
  run(cube, {"general, atomic", Strategy::atomic}, Heat{});
  run(cube, {"general, colored", Strategy::colored}, Heat{});
  run_how_to(bench, cube.name, cube.boxes);
  bench.run_peers({.name = cube.name, .boxes = cube.boxes});
  run({"hex1-large", 256}, {"symmetric"}, SymmetricHeat{});
  run({"hex1-small", 20}, {"general"}, Heat{});
  run_setup(bench, {"hex1-setup", 128});
  bench.run_peers({.name = "hex1-setup", .boxes = 128, .task = Problem::setup});
}

}  // namespace benchmark
