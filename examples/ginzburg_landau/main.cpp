// A wall between two domains of an order parameter, as the minimum of Ginzburg and Landau's energy.
// The start lies on the maximum of the double well, to which Newton's method alone would cling.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

struct FreeEnergy {
  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Solution& order) const {
    const auto well = order.value() * order.value() - 1;
    return well * well / 4 + dot(order.gradient(), order.gradient()) / 2;
  }
};

int main(int argc, char** argv) {
  const Usage usage{"ginzburg_landau", "Minimises a free energy, and writes ginzburg_landau.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    constexpr double width = 4;
    const auto grid = generate_grid<Quadrilateral>(ctx, {48, 16}, {-6, 0}, {6, width});
    const DofHandler dh(grid, Field{"order", Lagrange<2>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"order", "left", -1.0});
    ch.add(Dirichlet{"order", "right", 1.0});

    auto K = allocate_matrix(dh);
    auto order = allocate_vector(dh);
    const Assembler cells(dh);
    Traffic traffic(dh);
    Newton newton(ch, K, order, [&](auto& hessian, auto& gradient, double /*load*/) {
      cells.assemble(from_energy(FreeEnergy{}, order), hessian, gradient);
      traffic.end_step();
    });
    const auto energy = [&](double /*load*/) {
      return integrate(dh, integrand_of(FreeEnergy{}, order));
    };
    newton.set_energy(energy);

    print("iterations", newton.solve().iterations);
    print("wall_energy", energy(0) / width);
    traffic.print();
    write_vtu("ginzburg_landau", dh, order);
  });
}
