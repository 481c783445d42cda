#include "invariance/problems.hpp"

namespace cementite::test {
namespace {

// A linear field with w = x (2 - x), and one with the diffusivity 1 + c^2, for which c + c^3 / 3 is
// linear. Each equation and each field has a factor.
struct TwoFields {
  double of_w, of_c, w_unit, c_unit, offset;

  template <class Cell, class Point, class Solution, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, const Point& qp, const Solution& s,
                                  Load& fe) const {
    const auto stress = s.gradient(field<0>) / w_unit;
    const auto c = s.value(field<1>) / c_unit - offset;
    const auto flux = (1 + c * c) * s.gradient(field<1>) / c_unit;
    for (auto i : cell.test_functions(field<0>)) {
      fe(i) += of_w * (dot(stress, qp.shape_gradient(i)) - 2 * qp.shape_value(i)) * qp.dV();
    }
    for (auto i : cell.test_functions(field<1>))
      fe(i) += of_c * dot(flux, qp.shape_gradient(i)) * qp.dV();
  }
};

TEST(Invariance, OfNewtonsMethod) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    Dice dice(seed);
    const auto factor = [&] { return dice.power(-15, 15); };
    const TwoFields form{factor(), factor(), factor(), factor(), dice.among({0.0, 293.0, 1e6})};
    const Solver solver = dice.among({Solver::automatic, Solver::gmres});
    on_one_or_three(seed % 4 == 0, [&](const Context& parts) {
      const DofHandler dofs(square(parts, 8, 8), Field{"w", Lagrange<1>{}},
                            Field{"c", Lagrange<1>{}});
      ConstraintHandler constraints(dofs);
      constraints.add(Dirichlet{"w", "left", 0.0});
      constraints.add(Dirichlet{"c", "left", form.c_unit * form.offset});
      constraints.add(Dirichlet{"c", "right", form.c_unit * (form.offset + 3)});
      auto K = allocate_matrix(dofs);
      auto u = allocate_vector(dofs);
      interpolate(dofs, "c", form.c_unit * form.offset, u);
      const Assembler cells(dofs);
      Newton newton(constraints, K, u,
                    [&](auto& tangent, auto& r, double) {
                      cells.assemble(from_residual(form, u), tangent, r);
                    },
                    {.throw_on_failure = false, .linear = {.solver = solver}});
      const NewtonResult result = newton.solve();
      EXPECT_TRUE(result.converged) << "seed " << seed << ": " << result.message;
      const double c = u.at(dof_at(dofs, "c", Vec<2>{0.5, 0.5})) / form.c_unit - form.offset;
      EXPECT_NEAR(c + c * c * c / 3, 6, 1e-6) << "seed " << seed;
      EXPECT_NEAR(u.at(dof_at(dofs, "w", Vec<2>{1, 0})) / form.w_unit, 1, 1e-8) << "seed " << seed;
    });
  }
}

// The first residual is that of the penalty, and falls by 1e-20 in a step that solves nothing else.
TEST(Invariance, APenaltyDoesNotEndNewtonsMethodEarly) {
  const Scalars dofs = scalars(square(context(), 8, 8));
  const ConstraintHandler none(dofs);
  auto K = allocate_matrix(dofs);
  auto u = allocate_vector(dofs), f = u;
  const GlobalIndex middle = dof_at(dofs, "u", Vec<2>{0.5, 0.5});
  // The source 8 / (1 + m), with m the value in the middle, makes m = 1 + 1 / (1 + m).
  Newton newton(none, K, u, [&](auto& tangent, auto& r, double) {
    conduct(dofs, {.source = 8 / (1 + u.at(middle))}, tangent, f);
    for (const char* side : {"left", "right"}) convect(dofs, side, 1e20, 1, tangent, f);
    tangent.apply(u, r);
    axpby(-1, f, 1, r);
  });
  newton.solve();
  EXPECT_NEAR(u.at(middle), std::sqrt(2.0), 1e-5);
}

struct Rubber {
  template <class Cell, class Point, class Solution>
  KOKKOS_FUNCTION auto operator()(const Cell&, const Point&, const Solution& u) const {
    const auto F = identity<2>() + u.gradient();
    const auto J = det(F);
    return (ddot(F, F) - 2) / 2 + 0.75 * (J - 1) * (J - 1) - log(J);
  }
};

// The identity in F takes half the digits of so small a strain. Linear theory is right to those.
TEST(Newton, EndsAtTheNoiseOfASmallStrain) {
  const Vectors dofs(generate_grid<Quadrilateral>(context(), {40, 2}, {0, 0}, {1, 0.05}),
                     {"u", {}});
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", "left", 0.0});
  auto K = allocate_matrix(dofs);
  auto f = allocate_vector(dofs), u = f;
  stiffen(dofs, 1, 1, K, f);
  const Assembler cells(dofs);
  Newton newton(constraints, K, u, [&](auto& tangent, auto& r, double load) {
    cells.assemble(from_energy(Rubber{}, u), tangent, r);
    axpby(-load, f, 1, r);
  });
  std::vector<double> compliances;
  for (const double load : {1e-8, 1e-9, 1e-10}) {
    u.fill(0);
    EXPECT_LE(newton.solve(load).iterations, 12) << load;
    compliances.push_back(maximum(u) / load);
    EXPECT_NEAR(compliances.back() / compliances[0], 1, 1e-3) << load;
  }
}

TEST(Newton, AcceptsNoStateWhoseEnergyIsNotFinite) {
  int solved = 0;
  for (const double depth : {0.2, 0.5, 0.6}) {
    Plane grid = square(context(), 8, 8);
    grid.add_facet_set("punch", [](const Vec<2>& x) { return x[1] > 0.999 && x[0] < 0.501; });
    const Vectors dofs(grid, {"u", {}});
    ConstraintHandler constraints(dofs);
    constraints.add(Dirichlet{"u", "bottom", 0.0});
    constraints.add(Dirichlet{"u", "punch", Vec<2>{0, -depth}});
    auto K = allocate_matrix(dofs);
    auto u = allocate_vector(dofs);
    const Assembler cells(dofs);
    Newton newton(constraints, K, u,
                  [&](auto& tangent, auto& r, double) {
                    cells.assemble(from_energy(Rubber{}, u), tangent, r);
                  },
                  {.throw_on_failure = false});
    solved += newton.solve().converged ? 1 : 0;
    EXPECT_TRUE(std::isfinite(integrate(dofs, integrand_of(Rubber{}, u)))) << depth;
  }
  EXPECT_GE(solved, 1);
}

}  // namespace
}  // namespace cementite::test
