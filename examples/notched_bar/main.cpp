// A flat steel bar with two semicircular notches is pulled, in SI units. The mesh of an eighth of
// it is refined until the estimated error of the stress is small. The new cells follow the curved
// notch.

#include <cementite.hpp>
#include <numbers>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

constexpr double half_length = 0.04, half_width = 0.02, half_thickness = 0.0025, radius = 0.005;
constexpr double tension = 100e6, tolerance = 0.002;

// Bends a box round the notch. Its first axis runs from the notch outwards, and its second from
// the narrowest section (0) past the far corner (1) to the bar's edge (2).
Grid<QuadraticHexahedron> make_bar(const Context& ctx) {
  auto grid = generate_grid<QuadraticHexahedron>(ctx, {4, 6, 1}, {0, 0, 0}, {1, 2, half_thickness});
  grid.transform_coordinates([](const Vec<3>& x) {
    const double angle = x[1] * std::numbers::pi / 4;
    const Vec<3> inner{radius * std::sin(angle), half_width - radius * std::cos(angle), x[2]};
    const Vec<3> outer{half_length * std::min(x[1], 1.0), half_width * std::max(x[1] - 1, 0.0),
                       x[2]};
    return inner + x[0] * (1 + 2 * x[0]) / 3 * (outer - inner);
  });
  grid.add_facet_set("axis", [](const Vec<3>& x) { return x[1] < 1e-9; });
  grid.add_facet_set("end", [](const Vec<3>& x) { return x[0] > half_length - 1e-9; });
  return grid;
}

struct Stress {
  LameParameters lame;
  VectorView<const double> u;

  template <class Cell, class Point>
  KOKKOS_FUNCTION Tensor<3> operator()(const Cell&, const Point& qp) const {
    const Tensor<3> strain = qp.function_symmetric_gradient(u);
    return lame.lambda * trace(strain) * identity<3>() + 2 * lame.mu * strain;
  }
};

int main(int argc, char** argv) {
  const Usage usage{"notched_bar",
                    "Finds the stress at a notch, and writes notched_bar.vtu and .png."};
  return run(argc, argv, usage, [](Context& ctx) {
    const LameParameters steel = lame_parameters(210e9, 0.3);
    const Field field{"displacement", Lagrange<2, 3>{}};
    DofHandler dh(make_bar(ctx), field);
    auto u = allocate_vector(dh);
    for (int cycle = 0;; ++cycle) {
      ConstraintHandler ch(dh);
      ch.add(Dirichlet{"displacement", "front", 0.0, {0}});
      ch.add(Dirichlet{"displacement", "axis", 0.0, {1}});
      ch.add(Dirichlet{"displacement", "bottom", 0.0, {2}});
      auto K = allocate_matrix(dh, ch);
      auto f = allocate_vector(dh);
      Assembler(dh).assemble(physics::Elasticity<3>{physics::Hooke(steel.lambda, steel.mu)}, K, f);
      FacetAssembler(dh, "end").add(physics::Pressure{-tension}, f);
      apply(ch, K, f);
      solve(K, f, u);

      const ErrorEstimate estimate = estimate_error(dh, Stress{steel, u.view()});
      print("ndofs", cycle, dh.ndofs());
      print("estimate", cycle, estimate.relative);
      if (estimate.relative < tolerance) break;

      const DofHandler finer(adapt(dh.grid(), mark_bulk(estimate.squared)), field);
      u = transfer(dh, u, finer);
      dh = finer;
    }

    const auto stress = L2Projector(dh.grid(), Lagrange<2>{}).project(dh, Stress{steel, u.view()});
    const Probes root(dh.grid(), std::vector<Vec<3>>{{0, half_width - radius, 0}});
    const double peak = root.values(stress)[0][0][0];
    print("peak_stress", peak);
    print("concentration", peak / (tension * half_width / (half_width - radius)));

    VtuFile file(dh);
    file.add_solution(u);
    file.add_projection("stress", stress);
    file.add_cell_data("level", refinement_levels(dh.grid()));
    file.write("notched_bar");
    if (can_draw_pictures()) {
      write_picture("notched_bar", file, {.array = "stress", .view = {{-0.5, 0.5, 1}}});
    }
  });
}
