// Steady flow past a cylinder at a Reynolds number of 20, which is Schaefer and Turek's benchmark
// 2D-1. Only the residual is written down, and Newton's method and the solvers need no options.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"
#include "channel.hpp"
#include "navier_stokes.hpp"

using namespace cementite;

int main(int argc, char** argv) {
  const Usage usage{"navier_stokes",
                    "Solves for the flow past a cylinder, and writes navier_stokes.vtu.", "fine",
                    "2 million dofs in place of 16,000"};
  return run(argc, argv, usage, [](Context& ctx, bool fine) {
    const auto grid = channel::make_grid(ctx, fine ? 178 : 16);
    const DofHandler dh(grid, Field{"velocity", Lagrange<2, 2>{}},
                        Field{"pressure", Lagrange<1>{}});
    const ConstraintHandler ch = channel::make_constraints(dh);

    auto K = allocate_matrix(dh, ch);
    auto flow = allocate_vector(dh);
    const Assembler cells(dh);
    const auto equations = from_residual(NavierStokes{channel::density, channel::viscosity}, flow);
    Newton newton(ch, K, flow, [&](auto& tangent, auto& residual, double /*load*/) {
      cells.assemble(equations, tangent, residual);
    });
    const NewtonResult result = newton.solve();
    write_vtu("navier_stokes", dh, flow);

    auto residual = allocate_vector(dh);
    cells.assemble(equations, residual);
    const Vec<2> coefficients = channel::force_coefficients(dh, residual);
    print("ndofs", dh.ndofs());
    print("newton_iterations", result.iterations);
    print("drag", coefficients[0]);
    print("lift", coefficients[1]);
  });
}
