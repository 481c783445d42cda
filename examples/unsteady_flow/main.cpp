// Flow past a cylinder that starts from rest, sheds vortices and dies down, which is Schaefer and
// Turek's benchmark 2D-3. The stepper chooses the steps, and finds that the pressure is algebraic.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../navier_stokes/channel.hpp"
#include "../navier_stokes/navier_stokes.hpp"
#include "../usage.hpp"

using namespace cementite;

struct UnsteadyFlow {
  NavierStokes steady{channel::density, channel::viscosity};

  template <class Cell, class Point, class Solution, class Residual>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& flow,
                                  const Solution& rate, Residual& re) const {
    steady(cell, qp, flow, re);
    const auto inertia = steady.density * qp.dV() * rate.value(field<0>);
    for (auto v : cell.test_functions(field<0>)) re(v) += dot(inertia, qp.shape_value(v));
  }
};

Vec<2> inflow(const Vec<2>& x, double t) {
  const double across = x[1] / channel::height;
  return {6 * across * (1 - across) * std::sin(std::numbers::pi * t / 8), 0};
}

int main(int argc, char** argv) {
  const Usage usage{"unsteady_flow",
                    "Follows the flow past a cylinder for 8 s, and writes unsteady_flow.vtu.",
                    "fine", "37,000 dofs in place of 5,400, and a tighter tolerance"};
  return run(argc, argv, usage, [](Context& ctx, bool fine) {
    const auto grid = channel::make_grid(ctx, fine ? 24 : 9);
    const DofHandler dh(grid, Field{"velocity", Lagrange<2, 2>{}},
                        Field{"pressure", Lagrange<1>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"velocity", "inlet", inflow});
    ch.add(Dirichlet{"velocity", {"walls", "cylinder"}, 0.0});

    auto K = allocate_matrix(dh, ch);
    auto flow = allocate_vector(dh), residual = allocate_vector(dh);
    const Assembler cells(dh);
    // A named solver keeps so small a system on the device, where `auto` would factorise it.
    // The predictor is within the tolerance, so a rough correction is enough.
    Bdf stepper(ch, K, flow,
                [&](auto& tangent, auto& r, const TimeDerivative& rate, double /*t*/) {
                  cells.assemble(from_residual(UnsteadyFlow{}, flow, rate), tangent, r);
                  residual = r;
                },
                {.tolerance = fine ? 1e-5 : 1e-3,
                 .newton = {.rtol = 1e-2, .linear = {.solver = Solver::gmres, .rtol = 1e-3}}});

    Vec<2> peaks{}, times{};
    Traffic traffic(dh);
    stepper.advance(8, [&] {
      const Vec<2> coefficients = channel::force_coefficients(dh, residual, 1);
      for (int k = 0; k < 2; ++k) {
        if (coefficients[k] > peaks[k]) times[k] = stepper.time();
        peaks[k] = max(peaks[k], coefficients[k]);
      }
      traffic.end_step();
    });
    traffic.print();
    const auto p = Probes(grid, std::vector<Vec<2>>{{0.15, 0.2}, {0.25, 0.2}}, {.tolerance = 1e-3})
                       .values(dh, flow, "pressure");
    print("max_drag", peaks[0]);
    print("max_drag_time", times[0]);
    print("max_lift", peaks[1]);
    print("max_lift_time", times[1]);
    print("pressure_difference", p[0] - p[1]);
    write_vtu("unsteady_flow", dh, flow);
  });
}
