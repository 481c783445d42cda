// A concrete strip is pressed, and then pulled until it cracks, with the phase-field model AT1.
// Only the positive principal strains drive the damage, which cannot heal. The displacement and the
// damage have a dof handler each, and are solved for in turn.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

struct Concrete {
  LameParameters lame = lame_parameters(30e9, 0.2);
  double toughness = 100, length = 0.05;

  template <class Strain, class Damage>
  [[nodiscard]] KOKKOS_FUNCTION auto elastic_energy(const Strain& strain, const Damage& d) const {
    const auto hooke = [&](const auto& dilation, const auto& part) {
      return lame.lambda / 2 * dilation * dilation + lame.mu * ddot(part, part);
    };
    const auto tension = positive_part(strain);
    const auto opening = max(trace(strain), 0);
    return ((1 - d) * (1 - d) + 1e-6) * hooke(opening, tension) +
           hooke(trace(strain) - opening, strain - tension);
  }
};

struct OfDisplacement {
  Concrete concrete;
  FieldView<1> damage;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& u) const {
    return concrete.elastic_energy(u.symmetric_gradient(), qp.function_value(damage));
  }
};

struct CrackEnergy {
  Concrete concrete;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Solution& d) const {
    const double l = concrete.length;
    return 3.0 / 8 * concrete.toughness * (d.value() / l + l * dot(d.gradient(), d.gradient()));
  }
};

struct OfDamage {
  CrackEnergy crack;
  FieldView<2> displacement;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell& cell, const Point& qp, const Solution& d) const {
    const auto strain = to_symmetric(qp.function_gradient(displacement));
    return crack(cell, qp, d) + crack.concrete.elastic_energy(strain, d.value());
  }
};

int main(int argc, char** argv) {
  const Usage usage{"phase_field_fracture", "Cracks a strip, and writes phase_field_fracture.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    constexpr double height = 0.02;
    const auto grid = generate_grid<Quadrilateral>(ctx, {75, 4}, {0, 0}, {0.3, height});
    const DofHandler solid(grid, Field{"displacement", Lagrange<1, 2>{}});
    ConstraintHandler grips(solid);
    grips.add(Dirichlet{"displacement", "bottom", 0.0, {1}});
    grips.add(Dirichlet{"displacement", "left", 0.0, {0}});
    grips.add(
        Dirichlet{"displacement", "right", [](const Vec<2>&, double pull) { return pull; }, {0}});
    const DofHandler phase(grid, Field{"damage", Lagrange<1>{}});
    ConstraintHandler sound_ends(phase);
    sound_ends.add(Dirichlet{"damage", {"left", "right"}, 0.0});

    auto u = allocate_vector(solid), forces = allocate_vector(solid);
    auto d = allocate_vector(phase), so_far = allocate_vector(phase),
         broken = allocate_vector(phase);
    broken.fill(1);
    const OfDisplacement elastic{{}, {phase, d, "damage"}};
    const OfDamage damaging{{}, {solid, u, "displacement"}};

    auto K = allocate_matrix(solid), H = allocate_matrix(phase);
    const Assembler solid_cells(solid);
    const Assembler phase_cells(phase);
    const NewtonOptions options{.rtol = 1e-6, .linear = {.solver = Solver::cg}};
    Newton equilibrium(
        grips, K, u,
        [&](auto& tangent, auto& r, double /*pull*/) {
          solid_cells.assemble(from_energy(elastic, u), tangent, r);
          forces = r;
        },
        options);
    Newton damage(
        sound_ends, H, d,
        [&](auto& tangent, auto& r, double /*load*/) {
          phase_cells.assemble(from_energy(damaging, d), tangent, r);
        },
        options);
    damage.set_bounds(&so_far, &broken);

    Traffic traffic(solid);
    const auto stress_at = [&](double pull) {
      for (double change = 1; change > 1e-4; traffic.end_step()) {
        auto increment = -d;
        equilibrium.solve(pull);
        damage.solve();
        increment += d;
        change = max(maximum(increment), -minimum(increment));
      }
      so_far = d;
      return resultant(solid, "displacement", "right", forces)[0] / height;
    };
    print("pressed_stress", stress_at(-100e-6));
    print("pressed_damage", maximum(d));
    double strength = 0;
    for (int step = 1; step <= 100; ++step) strength = max(strength, stress_at(step * 1e-6));
    print("strength", strength);
    print("final_stress", stress_at(100e-6));
    print("closed_stress", stress_at(-100e-6));
    print("crack_energy", integrate(phase, integrand_of(CrackEnergy{}, d)) / height);
    traffic.print();
    write_vtu("phase_field_fracture", phase, d);
  });
}
