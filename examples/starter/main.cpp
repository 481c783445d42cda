// Steady heat conduction, -div(k grad u) = source, in a cube with u = 1 on four of its sides.
// The same file runs on a CPU or a GPU, whichever Kokkos was built for.

#include <cementite.hpp>
#include <cstdio>

using namespace cementite;

// The element routine: the weak form on one cell. The library runs it on all cells and assembles.
struct Heat {
  double k = 1;
  double source = 1;

  template <class Cell, class Matrix, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        fe(i) += source * qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += k * dot(qp.shape_gradient(i), qp.shape_gradient(j)) * qp.dV();
        }
      }
    }
  }
};

int main(int argc, char** argv) {
  return run(argc, argv, [](Context& ctx) {
    auto grid = generate_grid<Hexahedron>(ctx, {20, 20, 20});  // or read_grid<3>(ctx, "part.msh")
    DofHandler dh(grid, Field{"u", Lagrange<1>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", {"left", "right", "top", "bottom"}, 1.0});

    auto K = allocate_matrix(dh, ch);
    auto f = allocate_vector(dh);
    Assembler(dh).assemble(Heat{}, K, f);
    apply(ch, K, f);
    const auto u = solve(K, f);

    write_vtu("heat", dh, u);
    std::printf("|u| = %.9f, max u = %.9f; wrote heat.vtu\n", norm(u), maximum(u));
  });
}
