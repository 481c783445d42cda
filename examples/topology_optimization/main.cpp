// The stiffest half of the material of the MBB beam, by the optimality criteria with penalised
// densities and a PDE filter. The design is cell data, which never leave the device.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

using Densities = CellDataView<const double>;

constexpr double void_stiffness = 1e-9, volume_fraction = 0.5;

struct Penalised {
  Densities density;

  KOKKOS_FUNCTION physics::Hooke operator()(Index cell) const {
    const double young = void_stiffness + (1 - void_stiffness) * pow(density[cell], 3);
    return physics::Hooke::from_young_in_kernel(young, 0.3, physics::Plane::stress);
  }
};

// The compliance's derivative by the density, per volume.
struct Sensitivity {
  Densities density;
  VectorView<const double> u;
  physics::Hooke solid = physics::Hooke::from_young(1, 0.3, physics::Plane::stress);

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell& cell, const Point& qp) const {
    const auto strain = qp.function_symmetric_gradient(u);
    const double work = solid.lambda * pow(trace(strain), 2) + 2 * solid.mu * ddot(strain, strain);
    return -3 * (1 - void_stiffness) * pow(density[cell.id()], 2) * work;
  }
};

int main(int argc, char** argv) {
  const Usage usage{"topology_optimization",
                    "Optimises a beam, and writes topology_optimization.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    constexpr double length = 60, height = 20, radius = 2.4;
    auto grid = generate_grid<Quadrilateral>(ctx, {60, 20}, {0, 0}, {length, height});
    grid.add_node_set("support", [](const Vec<2>& x) { return x[0] - x[1] > length - 0.5; });
    const DofHandler dh(grid, Field{"u", Lagrange<1, 2>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", "left", 0.0, {0}});
    ch.add(Dirichlet{"u", "support", 0.0, {1}});
    auto K = allocate_matrix(dh);
    auto f = allocate_vector(dh), u = allocate_vector(dh);
    add_point_load(dh, "u", Vec<2>{0, height}, Vec<2>{0, -1}, f);
    const Assembler cells(dh);
    LinearSolver equilibrium(K, {.solver = Solver::cg});

    // The filter keeps the volume, so the limit holds before it as well as after it.
    const PdeFilter filter(grid, radius);
    const VolumeLimit volume{filter.volumes(), volume_fraction * length * height, 1e-9};

    CellData<double> design(grid, volume_fraction), density = design;
    Traffic traffic(dh);
    for (int step = 0; step <= 100; ++step, traffic.end_step()) {
      density = filter.apply(design);
      const auto material = map_cells(grid, Penalised{density.view()});
      cells.assemble(physics::Elasticity<2>{material}, K);
      apply(ch, K);
      equilibrium.solve(f, u);
      if (step % 20 == 0) print("compliance", step, dot(f, u));

      const auto gradient = integrate_by_cell(dh, Sensitivity{density.view(), u.view()});
      optimality_criteria(design, filter.apply_transpose(gradient), volume);
    }
    print("volume_fraction", sum(density) / (length * height));
    traffic.print();
    VtuFile file(dh);
    file.add_solution(u);
    file.add_cell_data("density", density);
    file.write("topology_optimization");
  });
}
