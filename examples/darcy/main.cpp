// Groundwater flows through sand, round a lens of clay and into a well, in SI units. In the mixed
// form of Darcy's law the flux q is a face element, so each cell conserves its water exactly:
//
//   q / K + grad h = 0,   div q = s,
//
// for the head h, the hydraulic conductivity K and the source s.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

constexpr double sand = 1e-4, clay = 1e-10;  // m/s
constexpr double upstream_head = 2;          // m, above that on the right
constexpr double pumped = 1e-4;              // m³/s

struct Darcy {
  CellDataView<const double> conductivity, source;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    const double resistance = 1 / conductivity[cell.id()];
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions(field<0>)) {
        for (auto j : cell.trial_functions(field<0>))
          Ke(i, j) += resistance * dot(qp.shape_value(i), qp.shape_value(j)) * qp.dV();
        for (auto j : cell.trial_functions(field<1>))
          Ke(i, j) -= qp.shape_divergence(i) * qp.shape_value(j) * qp.dV();
      }
      for (auto i : cell.test_functions(field<1>)) {
        fe(i) -= source[cell.id()] * qp.shape_value(i) * qp.dV();
        for (auto j : cell.trial_functions(field<0>))
          Ke(i, j) -= qp.shape_value(i) * qp.shape_divergence(j) * qp.dV();
      }
    }
  }
};

struct Imbalance {
  VectorView<const double> u;
  CellDataView<const double> source;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell& cell, const Point& qp) const {
    return qp.function_divergence(u) - source[cell.id()];
  }
};

struct Outflow {
  VectorView<const double> u;

  template <class Facet, class Point>
  KOKKOS_FUNCTION double operator()(const Facet&, const Point& qp) const {
    return dot(qp.function_value(u), qp.normal());
  }
};

int main(int argc, char** argv) {
  const Usage usage{"darcy", "Pumps groundwater from behind a lens of clay, and writes darcy.vtu.",
                    "wall", "the clay blocks the whole aquifer, and nothing is pumped"};
  return run(argc, argv, usage, [](Context& ctx, bool wall) {
    auto grid = generate_grid<Hexahedron>(ctx, {50, 25, 10}, {0, 0, 0}, {100, 50, 10});
    grid.add_cell_set("clay", [=](const Vec<3>& x) {
      return std::abs(x[0] - 40) < 10.1 && (wall || (std::abs(x[1] - 25) < 15.1 && x[2] > 1.9));
    });
    grid.add_cell_set("well", [](const Vec<3>& x) {
      return std::abs(x[0] - 71) < 1.1 && std::abs(x[1] - 25) < 1.1;
    });
    CellData<double> conductivity(grid, sand), source(grid, 0.0);
    conductivity.set("clay", clay);
    if (!wall) source.set("well", -pumped / (2 * 2 * 10));

    const DofHandler dh(grid, Field{"q", RaviartThomas<1>{}},
                        Field{"h", DiscontinuousLagrange<0>{}});
    ConstraintHandler ch(dh);
    ch.add(Dirichlet{"q", {"front", "back", "bottom", "top"}, 0.0});
    auto K = allocate_matrix(dh);
    auto f = allocate_vector(dh), u = f, correction = f;
    Assembler(dh).assemble(Darcy{conductivity.view(), source.view()}, K, f);
    // A head is a natural condition here, which acts on q as a pressure does on a solid.
    FacetAssembler(dh, "left").add(physics::Pressure{upstream_head}, f);
    apply(ch, K, f);

    // The balance of a cell is as good as the solve, which one step of refinement takes to
    // rounding.
    LinearSolver solver(K);
    print("iterations", solver.solve(f, u).iterations);
    solver.solve(f - K * u, correction);
    u += correction;
    write_vtu("darcy", dh, u);

    double worst = 0;
    for (const double net : integrate_by_cell(dh, Imbalance{u.view(), source.view()}).to_host()) {
      worst = std::max(worst, std::abs(net));
    }
    print("ndofs", dh.ndofs());
    print("inflow", -integrate(dh, grid.facet_set("left"), Outflow{u.view()}));
    print("outflow", integrate(dh, grid.facet_set("right"), Outflow{u.view()}));
    print("worst_imbalance", ctx.communicator().max(worst));
  });
}
