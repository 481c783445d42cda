// A rubber cube that is twisted at one end. Only energies are written down: the library
// differentiates them to get the residual and the tangent for Newton's method.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"
#include "neo_hooke.hpp"

using namespace cementite;

// The potentials of the loads.
struct Weight {
  Vec<3> force;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Solution& u) const {
    return -dot(force, u.value());
  }
};

struct Tension {
  double traction;

  template <class Facet, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Facet&, const Point& qp, const Solution& u) const {
    return -traction * dot(qp.normal(), u.value());
  }
};

// Half the displacement of a turn by 60 degrees about the cube's x axis, times the load factor.
Vec<3> twist(const Vec<3>& x, double load) {
  const double c = 0.5, s = std::sqrt(0.75);
  const double y = x[1] - 0.5, z = x[2] - 0.5;
  return load * Vec<3>{0, c * y - s * z - y, s * y + c * z - z} / 2;
}

int main(int argc, char** argv) {
  const Usage usage{"hyperelasticity",
                    "Twists a Neo-Hookean cube, and writes hyperelasticity.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    auto grid = generate_grid<Tetrahedron>(ctx, {10, 10, 10}, {0, 0, 0}, {1, 1, 1});
    DofHandler dh(grid, Field{"u", Lagrange<1, 3>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", "right", 0.0});
    ch.add(Dirichlet{"u", "left", twist});
    auto u = allocate_vector(dh);
    ch.update(1);
    apply(ch, u);

    // The loads are dead, so their part of the residual never changes.
    const QuadratureRule<1> rule;
    const Assembler cells(dh, rule);
    auto loads = allocate_vector(dh);
    cells.assemble(from_energy(Weight{{0, -0.5, 0}}, u), loads);
    for (const char* side : {"top", "bottom", "front", "back"}) {
      FacetAssembler(dh, side, rule).add(from_energy(Tension{0.1}, u), loads);
    }

    const auto [lambda, mu] = lame_parameters(10, 0.3);
    const NeoHooke rubber{lambda, mu};
    auto K = allocate_matrix(dh, ch);
    auto r = allocate_vector(dh);
    cells.assemble(from_energy(rubber, u), K, r);
    describe(K);

    Newton newton(ch, K, u, [&](auto& tangent, auto& residual, double load) {
      cells.assemble(from_energy(rubber, u), tangent, residual);
      axpby(load, loads, 1, residual);
    });
    const NewtonResult result = newton.solve();
    for (int k = 0; k <= result.iterations; ++k)
      print("residual_norm_iter", k, result.residuals[k]);

    write_vtu("hyperelasticity", dh, u);
    print("u_norm", norm(u));
    print("u_absmax", max(maximum(u), -minimum(u)));
    print("strain_energy", integrate(dh, integrand_of(rubber, u), rule));
  });
}
