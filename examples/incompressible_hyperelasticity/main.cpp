// A rubber hose is widened to twice its bore. A pressure field keeps its volume, and one potential
// of both fields gives the residual and all four blocks of the tangent.

#include <cementite.hpp>
#include <numbers>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

// A Neo-Hookean solid in plane strain.
struct MixedNeoHooke {
  double mu = 0.5e6, bulk_modulus = 2e9;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Solution& state) const {
    const auto F = identity<2>() + state.gradient(field<0>);
    const auto J = det(F);
    const auto p = state.value(field<1>);
    return mu / 2 * ((ddot(F, F) + 1) * pow(J, -2.0 / 3) - 3) - p * (J - 1) -
           p * p / (2 * bulk_modulus);
  }
};

int main(int argc, char** argv) {
  const Usage usage{"incompressible_hyperelasticity",
                    "Widens a rubber hose, and writes incompressible_hyperelasticity.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    constexpr double inner = 0.01, outer = 0.02;
    auto grid = generate_grid<QuadraticQuadrilateral>(ctx, {8, 8}, {inner, 0},
                                                      {outer, std::numbers::pi / 2});
    grid.transform_coordinates([](const Vec<2>& p) {
      return Vec<2>{p[0] * std::cos(p[1]), p[0] * std::sin(p[1])};
    });
    const DofHandler dh(grid, Field{"u", Lagrange<2, 2>{}}, Field{"p", Lagrange<1>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", "bottom", 0.0, {1}});
    ch.add(Dirichlet{"u", "top", 0.0, {0}});
    ch.add(Dirichlet{"u", "left", [](const Vec<2>& x, double load) { return load * x; }});

    auto K = allocate_matrix(dh, ch);
    auto state = allocate_vector(dh);
    const Assembler cells(dh);
    Newton newton(ch, K, state, [&](auto& tangent, auto& residual, double /*load*/) {
      cells.assemble(from_energy(MixedNeoHooke{}, state), tangent, residual);
    });
    newton.step_load({.steps = 5});

    write_vtu("incompressible_hyperelasticity", dh, state);
    print("outer_radius", outer + state.at(dof_at(dh, "u", Vec<2>{outer, 0}, 0)));
    print("strain_energy", 4 * integrate(dh, integrand_of(MixedNeoHooke{}, state)));
  });
}
