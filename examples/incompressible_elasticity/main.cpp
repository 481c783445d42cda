// Cook's membrane, of a material that keeps its volume. A pressure field beside the displacement
// keeps the elements from locking.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

struct MixedElasticity {
  static constexpr bool symmetric = true;
  double mu, compressibility;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto v : cell.test_functions(field<0>)) {
        const double div_v = qp.shape_divergence(v);
        for (auto u : cell.trial_functions(field<0>)) {
          const double strains =
              ddot(qp.shape_symmetric_gradient(v), qp.shape_symmetric_gradient(u));
          Ke(v, u) += 2 * mu * (strains - div_v * qp.shape_divergence(u) / 3) * qp.dV();
        }
        for (auto p : cell.trial_functions(field<1>))
          Ke(v, p) -= div_v * qp.shape_value(p) * qp.dV();
      }
      for (auto q : cell.test_functions(field<1>)) {
        const double weight = qp.shape_value(q) * qp.dV();
        for (auto u : cell.trial_functions(field<0>)) Ke(q, u) -= weight * qp.shape_divergence(u);
        for (auto p : cell.trial_functions(field<1>)) {
          Ke(q, p) -= weight * compressibility * qp.shape_value(p);
        }
      }
    }
  }
};

int main(int argc, char** argv) {
  const Usage usage{"incompressible_elasticity",
                    "Bends Cook's membrane, and writes incompressible_elasticity.vtu.", "nearly",
                    "Poisson's ratio 0.4999 in place of 0.5, on a coarser grid"};
  return run(argc, argv, usage, [](Context& ctx, bool nearly) {
    const double nu = nearly ? 0.4999 : 0.5;
    const Index n = nearly ? 16 : 50;
    const auto grid = generate_grid<Triangle>(ctx, {n, n}, {0, 0}, {48, 44}, {48, 60}, {0, 44});
    const DofHandler dh(grid, Field{"u", Lagrange<2, 2>{}}, Field{"p", Lagrange<1>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", "left", 0.0});

    auto K = allocate_matrix(dh);
    auto f = allocate_vector(dh);
    const QuadratureRule<3> rule;
    Assembler(dh, rule).assemble(MixedElasticity{0.5 / (1 + nu), 3 * (1 - 2 * nu)}, K);
    FacetAssembler(dh, "right", rule).assemble(physics::Traction<2>{{0, 1.0 / 16}}, f);
    describe(K, f);

    const auto load = f;
    apply(ch, K, f);
    auto solution = solve(K, f, {.solver = Solver::direct});  // K is indefinite
    write_vtu("incompressible_elasticity", dh, solution);
    print("uy_tip", solution.at(dof_at(dh, "u", Vec<2>{48, 60}, 1)));
    print("u_dot_f", dot(solution, load));
    print("solution_norm", norm(solution));

    auto pressure = solution;
    interpolate(dh, "u", 0.0, pressure);
    interpolate(dh, "p", 0.0, solution);
    print("u_norm", norm(solution));
    print("p_norm", norm(pressure));
  });
}
