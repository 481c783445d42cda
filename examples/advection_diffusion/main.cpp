// A source in a fast flow along a channel, whose outlet is held at 0. The layer there is thinner
// than a cell, so Galerkin's solution oscillates. Brooks and Hughes's streamline upwinding (SUPG)
// cures that, and on this mesh is exact at the nodes.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

struct AdvectionDiffusion {
  Vec<2> velocity;
  double diffusivity, source;
  bool upwind;
  CellDataView<const double> diameters;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    const double h = diameters[cell.id()] / sqrt(2.0);
    const double peclet = norm(velocity) * h / (2 * diffusivity);
    const double tau = upwind ? h / (2 * norm(velocity)) * (1 / tanh(peclet) - 1 / peclet) : 0;
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        const double v = qp.shape_value(i) + tau * dot(velocity, qp.shape_gradient(i));
        fe(i) += source * v * qp.dV();
        // Bilinear functions on rectangles have no Laplacian for the upwinding to weigh.
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += diffusivity * dot(qp.shape_gradient(i), qp.shape_gradient(j)) * qp.dV();
          Ke(i, j) += v * dot(velocity, qp.shape_gradient(j)) * qp.dV();
        }
      }
    }
  }
};

int main(int argc, char** argv) {
  const Usage usage{"advection_diffusion",
                    "Solves for a boundary layer with SUPG, and writes advection_diffusion.vtu.",
                    "galerkin", "without the upwinding"};
  return run(argc, argv, usage, [](Context& ctx, bool galerkin) {
    constexpr double diffusivity = 0.004;
    const auto grid = generate_grid<Quadrilateral>(ctx, {40, 20}, {0, 0}, {1, 0.5});
    const DofHandler dh(grid, Field{"u", Lagrange<1>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", {"left", "right"}, 0.0});

    const auto diameters = cell_diameters(grid);
    auto K = allocate_matrix(dh, ch);
    auto f = allocate_vector(dh);
    Assembler(dh).assemble(AdvectionDiffusion{{1, 0}, diffusivity, 1, !galerkin, diameters.view()},
                           K, f);
    apply(ch, K, f);
    const auto u = solve(K, f);
    write_vtu("advection_diffusion", dh, u);

    auto error = allocate_vector(dh);
    interpolate(
        dh, "u", [](const Vec<2>& x) { return x[0] - std::exp((x[0] - 1) / diffusivity); }, error);
    axpby(1, u, -1, error);
    print("u_max", maximum(u));
    print("nodal_error", std::max(maximum(error), -minimum(error)));
  });
}
