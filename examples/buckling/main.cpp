// Euler's column: a steel bar of 1 m x 50 mm x 50 mm is clamped at one end and pushed at the other.
// A static solve gives the stress, the stress gives the geometric stiffness, and an eigenproblem
// gives the factors by which the load has to grow until the bar buckles.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

int main(int argc, char** argv) {
  const Usage usage{"buckling", "Finds the buckling loads of a column, and writes buckling.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    const auto grid = generate_grid<Hexahedron>(ctx, {40, 2, 2}, {0, 0, 0}, {1, 0.05, 0.05});
    const DofHandler dh(grid, Field{"u", Lagrange<2, 3>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", "left", 0.0});

    const auto [lambda, mu] = lame_parameters(210e9, 0.3);
    const physics::Hooke steel{lambda, mu};
    const Assembler cells(dh);
    auto K = allocate_matrix(dh, ch);
    auto f = allocate_vector(dh);
    cells.assemble(physics::Elasticity<3>{steel}, K, f);
    FacetAssembler(dh, "right").add(physics::Pressure{1 / (0.05 * 0.05)}, f);  // 1 N in all
    auto held = K;
    apply(ch, held, f);
    const auto prestate = solve(held, f);

    auto G = allocate_matrix(dh, ch);
    cells.assemble(physics::GeometricStiffness{{steel}, prestate.view()}, G);
    const Modes modes = buckling_modes(ch, K, G, 3);
    write_vtu("buckling", dh, modes.vectors.column(0));
    for (int k = 0; k < 3; ++k) print("critical_load", k + 1, modes.eigenvalues[k]);
  });
}
