// The Scordelis-Lo roof, as a Reissner-Mindlin shell on a curved surface mesh. Its fields are the
// displacement of the middle surface, and the change of its normal.

#include <cementite.hpp>
#include <numbers>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

struct Shell {
  double young = 4.32e8, poisson = 0, thickness = 0.25;
  Vec<3> load = {0, 0, -90};  // per area

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point& qp, const Solution& shell) const {
    const Vec<3> n = qp.cell_normal();
    const Tensor<3> tangential = identity<3>() - outer(n, n);
    const auto slope = shell.gradient(field<0>);
    const auto stretch = to_symmetric(dot(tangential, slope));
    const auto bending =
        to_symmetric(dot(tangential, shell.gradient(field<1>)) + dot(qp.curvature(), slope));
    // The normal part of this vector is no shear, but its energy keeps the normal's length.
    const auto shear = dot(n, slope) + shell.value(field<1>);

    const double mu = young / (2 * (1 + poisson));
    const auto in_plane = [&](const auto& strain) {
      return mu * (ddot(strain, strain) + poisson / (1 - poisson) * trace(strain) * trace(strain));
    };
    return thickness * (in_plane(stretch) + thickness * thickness / 12 * in_plane(bending) +
                        5.0 / 12 * mu * dot(shear, shear)) -
           dot(load, shell.value(field<0>));
  }
};

int main(int argc, char** argv) {
  const Usage usage{"linear_shell", "Loads a cylindrical roof, and writes linear_shell.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    // A quarter of the roof, from an end to mid-span, and from the crown to a free edge.
    constexpr double radius = 25, half_length = 25, angle = 40 * std::numbers::pi / 180;
    const auto on_roof = [](const Vec<3>& p) {
      return Vec<3>{p[0], radius * std::sin(p[1] / radius), radius * std::cos(p[1] / radius)};
    };
    Grid<AnyCell<3>> grid(embed(
        generate_grid<QuadraticQuadrilateral>(ctx, {20, 20}, {0, 0}, {half_length, radius * angle}),
        3));
    grid.transform_coordinates(on_roof);

    const DofHandler dh(grid, Field{"displacement", Lagrange<2, 3>{}},
                        Field{"turn", Lagrange<2, 3>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"displacement", "left", 0.0, {1, 2}});
    for (const char* name : {"displacement", "turn"}) {
      ch.add(Dirichlet{name, "right", 0.0, {0}});
      ch.add(Dirichlet{name, "bottom", 0.0, {1}});
    }

    auto K = allocate_matrix(dh, ch);
    auto u = allocate_vector(dh), r = allocate_vector(dh);
    Assembler(dh).assemble(from_energy(Shell{}, u), K, r);
    apply(ch, K, r);
    u = solve(K, -r);

    const Probes edge(grid, std::vector{on_roof({half_length, radius * angle, 0})});
    print("ndofs", dh.ndofs());
    print("deflection", -edge.values<Vec<3>>(dh, u, "displacement")[0][2]);
    write_vtu("linear_shell", dh, u);
  });
}
