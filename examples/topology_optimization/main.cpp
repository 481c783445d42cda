// The stiffest half of the material of the MBB beam, by the optimality criteria with penalised
// densities and a PDE filter. The design is cell data, which never leave the device.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

using Densities = CellDataView<const double>;

constexpr double void_stiffness = 1e-9, volume_fraction = 0.5, move_limit = 0.2;

struct Penalised {
  Densities density;

  KOKKOS_FUNCTION physics::Hooke operator()(Index cell) const {
    const double young = void_stiffness + (1 - void_stiffness) * pow(density[cell], 3);
    return physics::Hooke::from_young_in_kernel(young, 0.3, physics::Plane::stress);
  }
};

// How fast the compliance falls as the density rises.
struct Benefit {
  Densities density;
  VectorView<const double> u;
  physics::Hooke solid = physics::Hooke::from_young(1, 0.3, physics::Plane::stress);

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell& cell, const Point& qp) const {
    const auto strain = qp.function_symmetric_gradient(u);
    const double work = solid.lambda * pow(trace(strain), 2) + 2 * solid.mu * ddot(strain, strain);
    return 3 * (1 - void_stiffness) * pow(density[cell.id()], 2) * work;
  }
};

struct OptimalityCriteria {
  Densities design, benefit;
  double price;  // the multiplier of the volume

  KOKKOS_FUNCTION double operator()(Index cell) const {
    const double x = design[cell], wanted = x * sqrt(max(benefit[cell], 0.0) / price);
    return min(max(wanted, max(x - move_limit, 0.0)), min(x + move_limit, 1.0));
  }
};

struct Value {
  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point&, const Solution& u) const {
    return u.value();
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

    // The filter is its own adjoint and keeps the volume. Its length makes it smooth as much as a
    // cone of that radius does.
    const DofHandler nodes(grid, Field{"density", Lagrange<1>{}});
    auto A = allocate_matrix(nodes);
    auto source = allocate_vector(nodes), smooth = allocate_vector(nodes);
    const Assembler filter_cells(nodes);
    filter_cells.assemble(physics::Conduction{radius * radius / 12}, A);
    filter_cells.add(physics::Mass{}, A);
    LinearSolver smoother(A, {.solver = Solver::cg});
    const auto filter = [&](const CellData<double>& data) {
      filter_cells.assemble(physics::Source{data}, source);
      smoother.solve(source, smooth);
      return average_by_cell(nodes, integrand_of(Value{}, smooth));
    };

    CellData<double> design(grid, volume_fraction), density = design;
    Traffic traffic(dh);
    for (int step = 0; step <= 100; ++step, traffic.end_step()) {
      density = filter(design);
      const auto material = map_cells(grid, Penalised{density.view()});
      cells.assemble(physics::Elasticity<2>{material}, K);
      apply(ch, K);
      equilibrium.solve(f, u);
      if (step % 20 == 0) print("compliance", step, dot(f, u));

      const auto benefit = filter(average_by_cell(dh, Benefit{density.view(), u.view()}));
      const auto update = [&](double price) {
        return map_cells(grid, OptimalityCriteria{design.view(), benefit.view(), price});
      };
      double low = 0, high = maximum(benefit);
      while (high - low > 1e-9 * high) {
        const double price = (low + high) / 2;
        (sum(update(price)) > volume_fraction * length * height ? low : high) = price;
      }
      design = update(high);
    }
    print("volume_fraction", sum(density) / (length * height));
    traffic.print();
    VtuFile file(dh);
    file.add_solution(u);
    file.add_cell_data("density", density);
    file.write("topology_optimization");
  });
}
