// Cahn and Hilliard's equation, as two of second order, stepped by backward Euler. A wavy border
// between two phases sharpens and straightens, while the mass stays and the free energy falls. A
// straight border has the energy 2 sqrt(2) width / 3 for each length.

#include <cementite.hpp>
#include <numbers>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

constexpr double width = 0.05;
constexpr double dt = 0.008;  // above 4 width^2, a step may have several solutions

// Field 0 is the concentration, and field 1 its chemical potential.
struct Step {
  VectorView<const double> before;

  template <class Cell, class Point, class Solution, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& u,
                                  Load& fe) const {
    const auto c = u.value(field<0>);
    const auto change = c - qp.function_value(before, field<0>);
    for (auto i : cell.test_functions(field<0>)) {
      fe(i) += (change * qp.shape_value(i) + dt * dot(u.gradient(field<1>), qp.shape_gradient(i))) *
               qp.dV();
    }
    const auto excess = u.value(field<1>) - c * (c * c - 1);
    for (auto i : cell.test_functions(field<1>)) {
      fe(i) += (excess * qp.shape_value(i) -
                width * width * dot(u.gradient(field<0>), qp.shape_gradient(i))) *
               qp.dV();
    }
  }
};

struct MassAndEnergy {
  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION Vec<2> operator()(const Cell&, const Point&, const Solution& u) const {
    const double c = u.value();
    return {c, (c * c - 1) * (c * c - 1) / 4 + width * width / 2 * dot(u.gradient(), u.gradient())};
  }
};

int main(int argc, char** argv) {
  const Usage usage{"cahn_hilliard",
                    "Lets the border of two phases relax, and writes cahn_hilliard.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    const auto grid = generate_grid<Quadrilateral>(ctx, {40, 16}, {0, 0}, {1, 0.4});
    const DofHandler dh(grid, Field{"concentration", Lagrange<1>{}},
                        Field{"potential", Lagrange<1>{}});
    const ConstraintHandler no_constraints(dh);
    auto u = allocate_vector(dh);
    interpolate(
        dh, "concentration",
        [](const Vec<2>& x) {
          return std::tanh((x[0] - 0.45 - 0.1 * std::cos(std::numbers::pi * x[1] / 0.4)) / 0.12);
        },
        u);

    auto before = u;
    auto K = allocate_matrix(dh);
    const Assembler cells(dh);
    Newton newton(no_constraints, K, u,
                  [&](auto& tangent, auto& residual, double) {
                    cells.assemble(from_residual(Step{before.view()}, u), tangent, residual);
                  },
                  {.atol = 1e-13});

    const Vec<2> first = integrate(dh, integrand_of(MassAndEnergy{}, u));
    Vec<2> last = first;
    int rises = 0;
    for (int step = 0; step < 30; ++step) {
      before = u;
      newton.solve();
      const Vec<2> now = integrate(dh, integrand_of(MassAndEnergy{}, u));
      if (now[1] > last[1]) ++rises;
      last = now;
    }
    write_vtu("cahn_hilliard", dh, u);

    print("mass_at_start", first[0]);
    print("mass_at_end", last[0]);
    print("energy_at_start", first[1]);
    print("energy_at_end", last[1]);
    print("rises_of_energy", rises);
  });
}
