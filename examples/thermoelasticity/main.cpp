// A chip heats a sink of aluminium with a copper slug, which warps as the metals expand unequally.
// The temperature is found first, and point data carry it into the routine of the displacement.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

constexpr double air = 25;  // at which the sink is free of stress

struct Metal {
  double lambda, mu, expansion;

  [[nodiscard]] KOKKOS_FUNCTION double thermal_stress(double warming) const {
    return (3 * lambda + 2 * mu) * expansion * warming;
  }
};

struct Warming {
  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point&, const Solution& T) const {
    return T.value() - air;
  }
};

struct Expansion {
  static constexpr bool symmetric = true;
  CellDataView<const Metal> metals;
  PointDataView<const double> warming;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    const Metal metal = metals[cell.id()];
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        const double swelling = qp.shape_divergence(i) * qp.dV();
        fe(i) += metal.thermal_stress(warming.committed(qp)) * swelling;
        const auto stress = metal.lambda * swelling * identity<3>() +
                            2 * metal.mu * qp.dV() * qp.shape_symmetric_gradient(i);
        for (auto j : cell.trial_functions()) Ke(i, j) += ddot(stress, qp.shape_gradient(j));
      }
    }
  }
};

struct VonMises {
  CellDataView<const Metal> metals;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION double operator()(const Cell& cell, const Point&, const Solution& u) const {
    return von_mises(2 * metals[cell.id()].mu * u.symmetric_gradient());  // a pressure adds nothing
  }
};

struct Swelling {
  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION double operator()(const Cell&, const Point&, const Solution& u) const {
    return u.divergence();
  }
};

int main(int argc, char** argv) {
  const Usage usage{"thermoelasticity",
                    "Heats a heat sink, lets it warp, and writes thermoelasticity.vtu.", "matched",
                    "the slug is as stiff as aluminium, and expands as much"};
  return run(argc, argv, usage, [](Context& ctx, bool matched) {
    const auto grid = read_grid<Tetrahedron>(ctx, HEAT_SINK);

    const DofHandler thermal(grid, Field{"temperature", Lagrange<2>{}});
    CellData<double> k(grid, 200);
    k.set("copper", 390);
    auto A = allocate_matrix(thermal);
    auto heat = allocate_vector(thermal);
    Assembler(thermal).assemble(physics::Conduction{k}, A);
    FacetAssembler(thermal, "chip").add(physics::Inflow{2e5}, heat);
    FacetAssembler(thermal, "air")
        .add(physics::Convection{.transfer = 50, .ambient = air}, A, heat);
    const auto T = solve(A, heat);

    const DofHandler solid(grid, Field{"displacement", Lagrange<2, 3>{}});
    CellData<Metal> metals(grid, {51e9, 26e9, 23e-6});
    if (!matched) metals.set("copper", {95e9, 45e9, 17e-6});
    const Assembler cells(solid);
    PointData<double> warming(cells);
    warming.fill(thermal, integrand_of(Warming{}, T));
    auto K = allocate_block_matrix(solid);
    auto f = allocate_vector(solid);
    cells.assemble(Expansion{metals.view(), warming.view()}, K, f);
    const auto u =
        solve(K, f, {.rtol = 1e-9, .null_space = NullSpace::rigid_body});  // nothing holds it

    VtuFile file(solid);
    file.add_solution(u);
    file.add_solution(thermal, T);
    const auto stress = integrand_of(VonMises{metals.view()}, u);
    file.add_cell_data("von_mises", cell_averages(solid, stress));
    file.write("thermoelasticity");

    print("max_temperature", maximum(T));
    print("volume_change_mm3", 1e9 * integrate(solid, integrand_of(Swelling{}, u)));
    print("von_mises_integral", integrate(solid, stress));
  });
}
