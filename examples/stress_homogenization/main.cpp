// The compliance of a laminate in plane strain, from mean stresses that are prescribed. The mean
// strain is a global unknown, and so are two multipliers that keep the periodic cell from moving.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

// The displacement is the mean strain times x, plus the periodic fluctuation u.
struct Enthalpy {
  CellDataView<const LameParameters> lame;
  Vec<3> mean_stress;  // xx, yy, xy

  template <class Cell, class Point, class Solution, class Globals>
  KOKKOS_FUNCTION auto operator()(const Cell& cell, const Point&, const Solution& u,
                                  const Globals& g) const {
    using S = typename Solution::Scalar;
    const Vec<3, S> mean_strain{g[0], g[1], g[2]};
    const auto strain = from_voigt(mean_strain, 2) + u.symmetric_gradient();
    const auto [lambda, mu] = lame[cell.id()];
    return lambda / 2 * trace(strain) * trace(strain) + mu * ddot(strain, strain) -
           dot(mean_stress, mean_strain) + dot(Vec<2, S>{g[3], g[4]}, u.value());
  }
};

int main(int argc, char** argv) {
  const Usage usage{"stress_homogenization",
                    "Finds the compliance of a laminate, and writes stress_homogenization.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    auto grid = generate_grid<Quadrilateral>(ctx, {48, 48}, {0, 0}, {1e-3, 1e-3});
    grid.add_cell_set("glass", [](const Vec<2>& x) { return x[1] > 0.749e-3; });
    CellData<LameParameters> lame(grid, lame_parameters(3.5e9, 0.35));  // epoxy
    lame.set("glass", lame_parameters(72e9, 0.22));

    const DofHandler dh(grid, Field{"fluctuation", Lagrange<1, 2>{}});
    ConstraintHandler ch(dh);
    ch.add(Periodic{"fluctuation", {{"left", "right"}, {"bottom", "top"}}});

    auto K = allocate_matrix(dh, ch);
    auto u = allocate_vector(dh);
    GlobalUnknowns<5> globals(dh);
    Enthalpy enthalpy{lame.view(), {}};
    const Assembler cells(dh);
    Newton newton(ch, K, u,
                  [&](auto& tangent, auto& residual, double /*load*/) {
                    cells.assemble(from_energy(enthalpy, u, globals), tangent, residual);
                  },
                  {.linear = {.solver = Solver::cg}});
    newton.set_globals(globals);

    constexpr double stress = 1e6;
    Traffic traffic(dh);
    for (int column = 0; column < 3; ++column) {
      enthalpy.mean_stress = stress * identity<3>()[column];
      newton.solve();
      for (int row = 0; row < 3; ++row)
        print("S", 10 * (row + 1) + column + 1, globals[row] / stress);
      traffic.end_step();
    }
    traffic.print();
    write_vtu("stress_homogenization", dh, u);
  });
}
