// Stokes flow round a curved channel, with Taylor-Hood elements on curved triangles. The inner wall
// turns, and what leaves at one end of the quarter enters at the other. That is Couette's flow,
// whose exact velocity and torque are known.

#include <cementite.hpp>
#include <numbers>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

struct Stokes {
  static constexpr bool symmetric = true;
  double viscosity;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto v : cell.test_functions(field<0>)) {
        const auto stress = 2 * viscosity * qp.dV() * qp.shape_symmetric_gradient(v);
        for (auto u : cell.trial_functions(field<0>))
          Ke(v, u) += ddot(stress, qp.shape_gradient(u));
        for (auto p : cell.trial_functions(field<1>)) {
          Ke(v, p) -= qp.shape_divergence(v) * qp.shape_value(p) * qp.dV();
        }
      }
      for (auto q : cell.test_functions(field<1>)) {
        for (auto u : cell.trial_functions(field<0>)) {
          Ke(q, u) -= qp.shape_value(q) * qp.shape_divergence(u) * qp.dV();
        }
      }
    }
  }
};

// Between radii 1 and 2, with the inner wall at unit speed.
struct Couette {
  KOKKOS_FUNCTION Vec<2> operator()(const Vec<2>& x) const {
    return (4 / dot(x, x) - 1) / 3 * Vec<2>{-x[1], x[0]};
  }
};

int main(int argc, char** argv) {
  const Usage usage{"stokes",
                    "Solves for Couette's flow in a curved channel, and writes stokes.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    auto grid = generate_grid<QuadraticTriangle>(ctx, {16, 32}, {1, 0}, {2, std::numbers::pi / 2});
    grid.transform_coordinates([](const Vec<2>& x) {
      return x[0] * Vec<2>{std::cos(x[1]), std::sin(x[1])};
    });
    const DofHandler dh(grid, Field{"velocity", Lagrange<2, 2>{}},
                        Field{"pressure", Lagrange<1>{}});

    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"velocity", "left", [](const Vec<2>& x) { return Vec<2>{-x[1], x[0]}; }});
    ch.add(Dirichlet{"velocity", "right", 0.0});
    const Tensor<2> quarter_turn{Vec<2>{0, -1}, Vec<2>{1, 0}};
    const auto turn_back = [=](const Vec<2>& x) { return dot(x, quarter_turn); };
    ch.add(Periodic{"velocity", {{"top", "bottom", turn_back, quarter_turn}}});
    // Walls all round determine the pressure only up to a constant.
    ch.add(AffineConstraint{dof_at(dh, "pressure", Vec<2>{1.5, 1.5} / std::sqrt(2.0)), {}, 0});

    auto K = allocate_matrix(dh, ch);
    auto f = allocate_vector(dh);
    Assembler(dh).assemble(Stokes{1}, K);
    const auto viscous = K;
    apply(ch, K, f);
    const auto solution = solve(K, f, {.solver = Solver::direct});  // K is indefinite
    write_vtu("stokes", dh, solution);

    // At unit speed and radius, the wall's torque is the power that the flow dissipates.
    viscous.apply(solution, f);
    print("ndofs", dh.ndofs());
    print("torque", dot(solution, f));
    print("velocity_error", l2_error(dh, solution, Couette{}));
  });
}
