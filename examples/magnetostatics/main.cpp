// The magnetic field of a coil round one leg of an iron core, in SI units: curl (ν curl A) = J for
// the vector potential A, whose curl is the flux density B. The model is the half behind the core's
// plane of symmetry. No flux crosses that plane or the outer box, so A x n = 0 on both.

#include <cementite.hpp>
#include <numbers>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

constexpr double mu_0 = 4e-7 * std::numbers::pi, iron_mu = 1000 * mu_0;
constexpr double turns = 200, current = 1;
constexpr double core = 0.05, window = 0.03, depth = 0.01;  // half widths
constexpr double leg = (core + window) / 2;                 // the legs' distance from the centre

// The winding's current density is the curl of T, which is uniform inside the coil and falls to 0
// across the winding. Written as ∫ T · curl v, the load has no divergence on any mesh.
struct Coil {
  template <class Cell, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Load& fe) const {
    constexpr double inner = 0.018, outer = 0.028, length = 0.04;
    for (const auto& qp : cell.quadrature_points()) {
      const Vec<3> x = qp.position();
      const double radius = norm(Vec<2>{x[0] + leg, x[1]});
      if (abs(x[2]) > length / 2 || radius > outer) continue;
      const double T = turns * current / length * min(1.0, (outer - radius) / (outer - inner));
      for (auto i : cell.test_functions()) fe(i) += T * qp.shape_curl(i)[2] * qp.dV();
    }
  }
};

struct FluxDensity {
  VectorView<const double> A;

  template <class Cell, class Point>
  KOKKOS_FUNCTION Vec<3> operator()(const Cell&, const Point& qp) const {
    return qp.function_curl(A);
  }
};

// The integral of H along the middle of the core, which Ampere's law equates to the ampere-turns.
double magnetomotive_force(const DofHandlerBase& dh, const Vector<double>& A) {
  constexpr double path = leg + 0.0025;  // through the centres of cells
  constexpr int steps = 170;
  std::vector<Vec<3>> points, tangents;
  for (Vec<3> side : {Vec<3>{0, 0, 1}, Vec<3>{1, 0, 0}, Vec<3>{0, 0, -1}, Vec<3>{-1, 0, 0}}) {
    const Vec<3> middle{-path * side[2], depth / 4, path * side[0]};
    for (int k = 0; k < steps; ++k) {
      points.push_back(middle + path * (2 * k + 1 - steps) / steps * side);
      tangents.push_back(2 * path / steps * side);
    }
  }
  const auto B = Probes(dh.grid(), points).curls<Vec<3>>(dh, A);
  double sum = 0;
  for (std::size_t k = 0; k < B.size(); ++k) sum += dot(B[k], tangents[k]) / iron_mu;
  return sum;
}

int main(int argc, char** argv) {
  const Usage usage{"magnetostatics",
                    "Magnetises an iron core with a coil, and writes magnetostatics.vtu and .png."};
  return run(argc, argv, usage, [](Context& ctx) {
    auto grid = generate_grid<Hexahedron>(ctx, {36, 14, 32}, {-0.1, 0, -0.08}, {0.08, 0.07, 0.08});
    const auto in_iron = [](const Vec<3>& x) {
      const double from_centre = std::max(std::abs(x[0]), std::abs(x[2]));
      return from_centre > window - 1e-9 && from_centre < core + 1e-9 && x[1] < depth + 1e-9;
    };
    grid.add_cell_set("iron", in_iron);
    grid.add_cell_set("far_leg", [&](const Vec<3>& x) {
      return in_iron(x) && x[0] > 0 && std::abs(x[2]) < 0.01 + 1e-9;
    });
    CellData<double> reluctivity(grid, 1 / mu_0);
    reluctivity.set("iron", 1 / iron_mu);

    const DofHandler dh(grid, Field{"A", Nedelec<1>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"A", {"left", "right", "front", "back", "bottom", "top"}, 0.0});
    auto K = allocate_matrix(dh);
    auto f = allocate_vector(dh), A = f;
    const Assembler cells(dh);
    cells.assemble(physics::CurlCurl{reluctivity}, K);
    cells.assemble(Coil{}, f);
    apply(ch, K, f);
    // Any gradient can be added to A, and none changes B.
    const SolveResult result = solve(K, f, A, {.null_space = NullSpace::gradients});

    const FluxDensity B{A.view()};
    VtuFile file(grid);
    file.add_cell_data("B", average_by_cell(dh, B));
    file.add_cell_sets();
    file.write("magnetostatics");
    if (can_draw_pictures()) {
      write_picture("magnetostatics", file, {.array = "B", .view = {{0.25, -1, 0.2}}});
    }
    print("ndofs", dh.ndofs());
    print("iterations", result.iterations);
    print("flux", -2 * integrate(dh, grid.cell_set("far_leg"), B)[2] / 0.02);
    print("inductance", 2 * dot(f, A) / (current * current));
    print("ampere_turns", magnetomotive_force(dh, A));
  });
}
