// A shallow steel arch snaps through. The load passes a maximum and then a minimum, so the path is
// followed by its arc length. The arch and its load have the shape of a cosine.

#include <cementite.hpp>
#include <numbers>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

constexpr double span = 1, rise = 0.02, thickness = 0.01;
constexpr double wave_number = 2 * std::numbers::pi / span;

// Saint Venant and Kirchhoff's material with no lateral contraction, less the work of the load.
struct Potential {
  double young, load;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& u) const {
    const auto H = u.gradient();
    const auto green = to_symmetric(H + dot(transpose(H), H) / 2);
    return young / 2 * ddot(green, green) -
           load / thickness * cos(wave_number * qp.position()[0]) * u.value()[1];
  }
};

int main(int argc, char** argv) {
  const Usage usage{"snap_through", "Snaps an arch through, and writes snap_through.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    // Half of the arch, from its clamp to its crown.
    auto grid = generate_grid<QuadraticQuadrilateral>(ctx, {50, 1}, {0, 0}, {span / 2, thickness});
    grid.transform_coordinates([](const Vec<2>& x) {
      return Vec<2>{x[0], x[1] + rise / 2 * (1 - std::cos(wave_number * x[0]))};
    });
    const DofHandler dh(grid, Field{"u", Lagrange<2, 2>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"u", "left", 0.0});
    ch.add(Dirichlet{"u", "right", 0.0, {0}});

    auto K = allocate_matrix(dh, ch);
    auto u = allocate_vector(dh);
    const Assembler cells(dh);
    Newton newton(
        ch, K, u,
        [&](auto& tangent, auto& residual, double load) {
          cells.assemble(from_energy(Potential{210e9, load}, u), tangent, residual);
        },
        {.rtol = 1e-8, .linear = {.solver = Solver::cg, .preconditioner = Preconditioning::amg}});

    double upper = 0, lower = 0, last = 0;
    Traffic traffic(dh);
    newton.follow_path({.to = 6e5, .steps = 15}, [&](const LoadStep& step) {
      if (step.load < last) {
        upper = max(upper, last);
        lower = step.load;
      }
      last = step.load;
      traffic.end_step();
      return true;
    });
    traffic.print();
    print("upper_limit_load", upper);
    print("lower_limit_load", lower);
    print("final_deflection", -minimum(u));
    write_vtu("snap_through", dh, u);
  });
}
