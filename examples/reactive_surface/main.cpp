// Two chemicals react and diffuse on a sphere, as in the Brusselator. A small disturbance of their
// uniform state grows at the rate of Turing's theory, and ends as a pattern of spots.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

struct Brusselator {
  double a = 3, b = 5, diffusion_u = 0.02, diffusion_v = 0.2;

  template <class Cell, class Point, class Solution, class Residual>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& c,
                                  const Solution& rate, Residual& re) const {
    const auto u = c.value(field<0>);
    const auto conversion = u * u * c.value(field<1>) - b * u;
    const auto add = [&](auto species, auto source, double diffusion) {
      const auto flux = diffusion * c.gradient(species);
      for (auto i : cell.test_functions(species)) {
        re(i) +=
            ((rate.value(species) - source) * qp.shape_value(i) + dot(flux, qp.shape_gradient(i))) *
            qp.dV();
      }
    };
    add(field<0>, a - u + conversion, diffusion_u);
    add(field<1>, -conversion, diffusion_v);
  }
};

// An octahedron, refined and blown up to the unit sphere.
Grid<AnyCell<3>> make_sphere(const Context& ctx) {
  const MeshData octahedron{
      .kinds = {CellKind(Shape::triangle)},
      .coordinates = {1, 0, 0, 0, 1, 0, -1, 0, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1},
      .cells = {0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4, 1, 0, 5, 2, 1, 5, 3, 2, 5, 0, 3, 5},
      .embedding_dimension = 3};
  Grid<AnyCell<3>> grid(
      with_geometry(refine(GridBase(ctx, octahedron), 3), CellGeometry::quadratic));
  grid.transform_coordinates([](const Vec<3>& x) { return x / norm(x); });
  return grid;
}

// A spherical harmonic of degree 6.
double harmonic(const Vec<3>& x) {
  const double xx = x[0] * x[0], yy = x[1] * x[1], zz = x[2] * x[2];
  return (xx - yy) * (yy - zz) * (zz - xx) + x[0] * x[1] * (xx - yy) * (11 * zz - 1) / 4;
}

int main(int argc, char** argv) {
  const Usage usage{"reactive_surface",
                    "Grows a pattern on a sphere, and writes reactive_surface.vtu."};
  return run(argc, argv, usage, [](Context& ctx) {
    const Brusselator reaction;
    const DofHandler dh(make_sphere(ctx), Field{"u", Lagrange<2>{}}, Field{"v", Lagrange<2>{}});
    auto uniform = allocate_vector(dh);
    interpolate(dh, "u", reaction.a, uniform);
    interpolate(dh, "v", reaction.b / reaction.a, uniform);
    auto c = allocate_vector(dh);
    interpolate(dh, "u", harmonic, c);
    c = uniform + 1e-3 * c;

    auto K = allocate_matrix(dh);
    const Assembler cells(dh);
    Bdf stepper(ConstraintHandler(dh), K, c,
                [&](auto& tangent, auto& r, const TimeDerivative& rate, double /*t*/) {
                  cells.assemble(from_residual(reaction, c, rate), tangent, r);
                },
                {.tolerance = 1e-4, .newton = {.linear = {.solver = Solver::gmres}}});

    Traffic traffic(dh);
    const auto disturbance_at = [&](double t) {
      stepper.advance(t, [&] { traffic.end_step(); });
      return norm(c - uniform);
    };
    const double early = disturbance_at(1);
    print("growth_rate", std::log(disturbance_at(2) / early));
    print("final_disturbance", disturbance_at(20) / norm(uniform));
    traffic.print();
    write_vtu("reactive_surface", dh, c);
  });
}
