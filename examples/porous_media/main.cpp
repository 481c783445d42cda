// Terzaghi's consolidation: a layer of clay, 10 m deep, is loaded by 100 kPa and drains at its top.
// At first the water bears the load, and then the clay settles as the water leaves. The units are
// SI, so the blocks of K differ by fifteen orders of magnitude.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"
#include "biot.hpp"

using namespace cementite;

int main(int argc, char** argv) {
  const Usage usage{"porous_media", "Consolidates a layer of clay, and writes porous_media.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    const auto grid = generate_grid<Quadrilateral>(ctx, {8, 40}, {0, 0}, {2, 10});
    const DofHandler dh(grid, Field{"displacement", Lagrange<2, 2>{}},
                        Field{"pressure", Lagrange<1>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"displacement", "bottom", 0.0});
    ch.add(Dirichlet{"displacement", {"left", "right"}, 0.0, {0}});
    ch.add(Dirichlet{"pressure", "top", 0.0});

    const Soil clay;
    const double day = 86400;
    auto K = allocate_matrix(dh, ch);
    auto S = allocate_matrix(dh, ch);
    auto load = allocate_vector(dh);
    const Assembler cells(dh);
    cells.assemble(Biot(clay, day), K);
    cells.assemble(Biot(clay, 0), S);
    FacetAssembler(dh, "top").add(Surcharge{1e5}, load);
    apply(ch, K);

    LinearSolver solver(K);
    auto state = allocate_vector(dh);
    auto f = allocate_vector(dh);
    for (int step = 0; step < 365; ++step) {
      S.apply(state, f);
      axpby(1, load, 1, f);
      apply_zero(ch, f);
      solver.solve(f, state);
    }
    write_vtu("porous_media", dh, state);

    // The surface carries the load of 100 kPa on 2 m, so the load's work gives its settlement.
    print("ndofs", dh.ndofs());
    print("settlement", dot(load, state) / 2e5);
  });
}
