// Vector fields, and two fields, against the numbers that Ferrite.jl gives.

#include <cementite.hpp>
#include <cmath>

#include "assembly/reference_cases.hpp"

namespace cementite::test {
namespace {

template <int Dim>
struct Force {
  Vec<Dim> density;

  template <class Cell, class Vector>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Vector& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) fe(i) += dot(density, qp.shape_value(i)) * qp.dV();
    }
  }
};

struct Elasticity {
  static constexpr bool symmetric = true;
  double lambda, mu;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions()) {
        for (auto j : cell.trial_functions()) {
          Ke(i, j) +=
              (lambda * qp.shape_divergence(i) * qp.shape_divergence(j) +
               2 * mu * ddot(qp.shape_symmetric_gradient(i), qp.shape_symmetric_gradient(j))) *
              qp.dV();
        }
      }
    }
  }
};

struct MixedElasticity {
  static constexpr bool symmetric = true;
  double mu, compressibility;

  template <class Cell, class Matrix>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke) const {
    Elasticity{-2 * mu / 3, mu}(cell, Ke);
    for (const auto& qp : cell.quadrature_points()) {
      for (auto v : cell.test_functions(field<0>)) {
        for (auto p : cell.trial_functions(field<1>)) {
          Ke(v, p) -= qp.shape_divergence(v) * qp.shape_value(p) * qp.dV();
        }
      }
      for (auto q : cell.test_functions(field<1>)) {
        const double weight = qp.shape_value(q) * qp.dV();
        for (auto u : cell.trial_functions(field<0>)) Ke(q, u) -= weight * qp.shape_divergence(u);
        for (auto p : cell.trial_functions(field<1>)) {
          Ke(q, p) -= weight * compressibility * qp.shape_value(p);
        }
      }
    }
  }
};

TEST(Elasticity, Cantilever) {
  const auto grid = generate_grid<Hexahedron>(context(), {12, 3, 3}, {0, 0, 0}, {4, 1, 1});
  const DofHandler dh(grid, Field{"u", Lagrange<1, 3>{}});
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "left", 0.0});
  for (auto K : {allocate_matrix(dh), allocate_block_matrix(dh)}) {
    auto f = allocate_vector(dh);
    const Assembler cells(dh);
    EXPECT_EQ(cells.strategy(), Strategy::patches);
    cells.assemble(Elasticity{2e5 * 0.3 / (1.3 * 0.4), 2e5 / 2.6}, K);
    cells.assemble(Force<3>{{0, 0, -1}}, f);
    FacetAssembler(dh, "right").add(Force<3>{{1, 3, -10}}, f);
    const auto u = solve_and_compare("elast3d_hex1", ch, K, f, {.solver = Solver::direct});
    expect_reference("elast3d_hex1", "u_norm", norm(u));
  }
}

TEST(Elasticity, CooksMembrane) {
  const std::string label = "cook_nu0.4999";
  auto grid = generate_grid<Triangle>(context(), {16, 16}, {0, 0}, {1, 1});
  grid.transform_coordinates([](const Vec<2>& x) {
    return Vec<2>{48 * x[0], 44 * (x[0] + x[1]) - 28 * x[0] * x[1]};
  });
  const DofHandler dh(grid, Field{"u", Lagrange<2, 2>{}}, Field{"p", Lagrange<1>{}});
  ConstraintHandler ch(dh);
  ch.add(Dirichlet{"u", "left", 0.0});
  auto K = allocate_matrix(dh, ch);
  auto f = allocate_vector(dh);
  const double nu = 0.4999;
  Assembler(dh, QuadratureRule<3>{}).assemble(MixedElasticity{0.5 / (1 + nu), 3 * (1 - 2 * nu)}, K);
  FacetAssembler(dh, "right", QuadratureRule<3>{}).assemble(Force<2>{{0, 1.0 / 16}}, f);
  const auto solution = solve_and_compare(label, ch, K, f, {.solver = Solver::direct});
  expect_reference(label, "solution_norm", norm(solution));

  const auto values = solution.to_host();
  const auto dofs = dh.cell_dofs();
  std::map<Index, double> pressures;
  for (std::size_t k = 0; k < dofs.size(); ++k) {
    if (k % 15 >= 12) pressures[dofs[k]] = values[dofs[k]];
  }
  double squares = 0;
  for (const auto& [dof, p] : pressures) squares += p * p;
  expect_reference(label, "p_norm", std::sqrt(squares));
  // The tip is vertex 1 of the last cell.
  expect_reference(label, "uy_tip", values[dofs[dofs.size() - 15 + 3]]);
}

}  // namespace
}  // namespace cementite::test
