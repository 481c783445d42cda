// The effective stiffness of a fibre composite in plane strain. Its periodic unit cell gets each
// unit strain in turn, from one matrix; the mean stresses are the columns of the result.

#include <cementite.hpp>

#include "../describe.hpp"
#include "../usage.hpp"

using namespace cementite;

using Stiffness = SymmetricTensor4<2>;

struct Stress {
  CellDataView<const Stiffness> C;

  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell& cell, const Point&, const Solution& u) const {
    return to_voigt(ddot(C[cell.id()], u.symmetric_gradient()));
  }
};

struct Elasticity {
  CellDataView<const Stiffness> C;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        const auto stress = ddot(C[cell.id()], to_symmetric(qp.shape_gradient(i)));
        for (auto j : cell.trial_functions()) {
          Ke(i, j) += ddot(stress, qp.shape_gradient(j)) * qp.dV();
        }
      }
    }
  }
};

Stiffness material(double young, double poisson) {
  const auto [lambda, mu] = lame_parameters(young, poisson);
  return isotropic_elasticity<2>(lambda, mu);
}

// The displacement of a uniform strain. The constraints' time counts the load cases: xx, yy, shear.
Vec<2> unit_strain(const Vec<2>& x, double load_case) {
  return dot(from_voigt(identity<3>()[static_cast<int>(load_case)], 2), x);
}

int main(int argc, char** argv) {
  const Usage usage{"homogenization",
                    "Finds the stiffness of a composite, and writes homogenization.vtu.",
                    "laminate", "the stiff phase is a layer in place of a fibre"};
  return run(argc, argv, usage, [](Context& ctx, bool laminate) {
    auto grid = generate_grid<Quadrilateral>(ctx, {64, 64}, {-0.5, -0.5}, {0.5, 0.5});
    grid.add_cell_set("stiff",
                      [&](const Vec<2>& x) { return laminate ? x[1] >= 0.25 : norm(x) < 0.3; });
    grid.add_node_set("centre", [](const Vec<2>& x) { return norm(x) < 1e-9; });
    CellData<Stiffness> C(grid, material(3.5, 0.35));  // epoxy, in GPa
    C.set("stiff", material(72, 0.22));                // glass

    DofHandler dh(grid, Field{"u", Lagrange<1, 2>{}});
    ConstraintHandler ch(dh);
    ch.add(Periodic{
        .field = "u", .pairs = {{"left", "right"}, {"bottom", "top"}}, .jump = unit_strain});
    ch.add(Dirichlet{"u", "centre", 0.0});  // or the cell could move as a whole

    auto K = allocate_matrix(dh, ch);
    Assembler(dh).assemble(Elasticity{C.view()}, K);
    const auto columns = apply(ch, K);

    const auto n = static_cast<double>(grid.n_global_cells());
    print("ndofs", dh.ndofs());
    print("stiff_fraction", static_cast<double>(grid.count(grid.cell_set("stiff"))) / n);
    VtuFile file(dh);
    file.add_cell_sets();
    for (int load_case = 0; load_case < 3; ++load_case) {
      ch.update(load_case);
      auto f = allocate_vector(dh);
      apply_rhs(columns, f);
      auto u = solve(K, f);

      const auto stress = cell_averages(dh, integrand_of(Stress{C.view()}, u));
      const auto mean = integrate(dh, integrand_of(Stress{C.view()}, u));  // the area is 1
      const std::string column = std::to_string(load_case + 1);
      for (int i = 0; i < 3; ++i) print("C", 10 * (i + 1) + load_case + 1, mean[i]);
      file.add_solution(u, "_" + column);
      file.add_cell_data("stress_" + column, stress, 3, ValueKind::symmetric_tensor);
    }
    file.write("homogenization");
  });
}
