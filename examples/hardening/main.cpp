// Fits Voce's hardening law to the load curve of a waisted steel bar, with NLopt. The gradient goes
// back through twelve load steps and the plastic strain of each point, with four stored states.

#include <cementite.hpp>
#include <nlopt.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

constexpr double length = 0.05, side = 0.005, stretch = 0.04 * length;
constexpr double bulk = 167e9, shear = 77e9;
constexpr int n_steps = 12;

// The parameters are of like size: the first yield stress and its rise in 100 MPa, and the rate of
// that rise in hundreds.
struct Steel {
  NumberParameter<Vec<3>>::View law;
  History<SymmetricTensor<3>>::View plastic_strain;
  History<>::View kappa;

  // Radial return, with Newton's method for the plastic step. Its derivatives converge with it.
  template <class Point, class Solution>
  KOKKOS_FUNCTION auto stress(const Point& qp, const Solution& u) const {
    const auto p = law(qp);
    const auto elastic = u.symmetric_gradient() - plastic_strain.committed(qp);
    const auto trial =
        2 * shear * deviator(elastic) + bulk * trace(elastic) * symmetric_identity<3>();
    const auto start = kappa.committed(qp);
    if (von_mises(trial) <= 1e8 * (p[0] + p[1] * (1 - exp(-100 * p[2] * start)))) return trial;
    const auto size = von_mises(trial);
    typename Solution::Scalar step = 0;
    for (int iteration = 0; iteration < 6; ++iteration) {
      const auto left = p[1] * exp(-100 * p[2] * (start + step));
      const auto excess = size - 3 * shear * step - 1e8 * (p[0] + p[1] - left);
      step += excess / (3 * shear + 1e10 * p[2] * left);
    }
    const auto flow = 1.5 * step / size * deviator(trial);
    plastic_strain.store(qp, plastic_strain.committed(qp) + flow);
    kappa.store(qp, start + step);
    return trial - 2 * shear * flow;
  }

  template <class Cell, class Point, class Solution, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& u,
                                  Vector& fe) const {
    const auto sigma = stress(qp, u);
    for (auto i : cell.test_functions()) fe(i) += ddot(sigma, qp.shape_gradient(i)) * qp.dV();
  }
};

// In equilibrium, each cross-section carries the same force.
struct AxialForce {
  Steel steel;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& u) const {
    return steel.stress(qp, u)(0, 0) / length;
  }
};

int main(int argc, char** argv) {
  const Usage usage{"hardening", "Fits a hardening law to a load curve, and writes hardening.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    auto grid = generate_grid<Hexahedron>(ctx, {8, 1, 1}, {0, 0, 0}, {length, side, side});
    grid.transform_coordinates([](const Vec<3>& x) {
      return Vec<3>{x[0], x[1] * (1 + 0.15 * pow(x[0] / length, 2)), x[2]};
    });
    const DofHandler dh(grid, Field{"u", Lagrange<1, 3>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", "left", 0.0, {0}});
    ch.add(Dirichlet{"u", "front", 0.0, {1}});
    ch.add(Dirichlet{"u", "bottom", 0.0, {2}});
    ch.add(Dirichlet{"u", "right", [](const Vec<3>&, double t) { return stretch * t * t; }, {0}});
    const Assembler cells(dh);

    NumberParameter law(ctx, Vec<3>{2.5, 1.8, 0.4});
    const History<SymmetricTensor<3>> plastic_strain(cells);
    const History kappa(cells);
    const Steel steel{law.view(), plastic_strain.view(), kappa.view()};
    std::vector<double> measured(n_steps, 1.0);

    ReducedFunctional J(ch, {.steps = n_steps, .stored_states = 4}, law);
    J.add_residual(cells, steel);
    const int force = J.add_objective(cells, AxialForce{steel}, [&](const auto& F, int step) {
      return pow(F / measured[step - 1] - 1, 2);
    });

    // The curve of the true law stands in for a measurement.
    J.value();
    measured = J.integrals(force);
    print("last_force", measured.back());
    law.set({2, 1.2, 0.7});
    print("first_misfit", J.value());
    print("taylor_order", taylor_test(J, 1e-4).order);

    std::vector<double> x = J.parameter_list();
    nlopt::opt optimiser(nlopt::LD_SLSQP, x.size());
    const auto objective = [](const std::vector<double>& at, std::vector<double>& slopes,
                              void* data) { return (*static_cast<Functional*>(data))(at, slopes); };
    optimiser.set_min_objective(objective, static_cast<Functional*>(&J));
    optimiser.set_lower_bounds({1, 1, 0.2});
    optimiser.set_upper_bounds({4, 4, 1});
    optimiser.set_xtol_rel(1e-5);
    double misfit = 0;
    optimiser.optimize(x, misfit);

    print("misfit", misfit);
    print("evaluations", optimiser.get_numevals());
    print("yield_stress", 1e8 * x[0]);
    print("saturation", 1e8 * x[1]);
    print("rate", 100 * x[2]);
    VtuFile file(dh);
    file.add_solution(J.solution());
    file.write("hardening");
  });
}
