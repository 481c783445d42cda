// Whatever the units, the offset, the contrast, the numbering, the solver and the parts: a solve
// is right, or it refuses. It may refuse only what rounding could spoil.

#include "cementite/fem/solvers/petsc/petsc_request.hpp"
#include "invariance/problems.hpp"

namespace cementite::test {
namespace {

DofOrder any_order(Dice& dice) {
  return dice.among({DofOrder::local, DofOrder::first_visit, DofOrder::by_field});
}

// Three layers in a row, between two temperatures that constraints or penalties set.
template <class T>
void check_layers(unsigned seed) {
  constexpr bool single = std::is_same_v<T, float>;
  const double span = single ? 6 : 15;
  Dice dice(seed);
  const int n = dice.among({6, 24, 48});
  const double k = dice.power(-span, span);
  const double contrast = dice.among({1.0, dice.power(-12, 0), dice.power(0, single ? 6 : 12)});
  const double rise = dice.power(-span, span);
  const double offset = rise * dice.among({0.0, dice.power(0, single ? 3 : 9)});
  const double penalty = dice.among({0.0, 0.0, dice.power(10, single ? 12 : 30)}) * k;
  const DofOrder order = any_order(dice);
  const bool split = seed % 4 == 0;
  Solver solver = dice.among({Solver::automatic, Solver::automatic, Solver::cg, Solver::direct,
                              Solver::gmres, Solver::minres, Solver::bicgstab, Solver::petsc});
  if (solver == Solver::petsc && (split || !detail::objection_to_petsc().empty()))
    solver = Solver::fgmres;
  const std::string trace =
      detail::text("seed ", seed, ": ", name(solver), ", n ", n, ", contrast ", contrast,
                   ", offset ", offset / rise, ", penalty ", penalty / k);
  on_one_or_three(split, [&](const Context& parts) {
    const Scalars dofs = scalars(square(parts, n, n), order);
    ConstraintHandler constraints(dofs);
    auto K = allocate_matrix<T>(dofs);
    auto f = allocate_vector<T>(dofs), u = f;
    conduct(dofs, {k, k * contrast}, K, f);
    for (const auto& [side, value] : {std::pair{"left", offset}, {"right", offset + rise}}) {
      if (penalty > 0) {
        convect(dofs, side, penalty, value, K, f);
      } else {
        constraints.add(Dirichlet{"u", side, value});
      }
    }
    apply(constraints, K, f);
    const SolveResult result = solve(K, f, u, {.solver = solver, .throw_on_failure = false});
    const double hardness = std::max(contrast, 1.0) * n * n * (1 + offset / rise);
    if (!result.converged) {
      const bool could_not = hardness > (single ? 1e3 : 1e11);
      const bool unsuited = solver != Solver::automatic && solver != Solver::direct &&
                            (contrast < 1e-3 || contrast > 1e3 || penalty > 0);
      EXPECT_TRUE(could_not || unsuited) << trace << ": " << result.message;
      return;
    }
    const auto exact = [&](const Vec<2>& x) {
      const double middle = std::clamp(3 * x[0] - 1, 0.0, 1.0);
      return offset + rise * (3 * x[0] - middle + middle / contrast) / (2 + 1 / contrast);
    };
    const double size = std::max(rise, (single ? 1e-2 : 1e-5) * offset);
    EXPECT_LE(largest_error(dofs, "u", exact, u), (hardness < 1e7 && !single ? 1e-5 : 1e-3) * size)
        << trace;
  });
}

TEST(Invariance, OfLayeredConduction) {
  for (unsigned seed = 0; seed < 240; ++seed) check_layers<double>(seed);
}

TEST(Invariance, OfLayeredConductionInSinglePrecision) {
  for (unsigned seed = 0; seed < 120; ++seed) check_layers<float>(seed);
}

// Stokes flow or, with a mobility, a step of consolidation. Each equation and each field has a
// factor. The solution is u = (y^2, x^2) and p = x + y.
struct Porous {
  double momentum, balance, u_unit, p_unit, mobility;

  template <class Cell, class Matrix, class Load>
  KOKKOS_FUNCTION void operator()(const Cell& cell, Matrix& Ke, Load& fe) const {
    for (const auto& qp : cell.quadrature_points()) {
      for (auto i : cell.test_functions(field<0>)) {
        const double weight = momentum * qp.dV();
        fe(i) -= dot(Vec<2>{1, 1}, qp.shape_value(i)) * weight;
        for (auto j : cell.trial_functions(field<0>))
          Ke(i, j) += ddot(qp.shape_gradient(i), qp.shape_gradient(j)) * weight / u_unit;
        for (auto j : cell.trial_functions(field<1>))
          Ke(i, j) -= qp.shape_divergence(i) * qp.shape_value(j) * weight / p_unit;
      }
      for (auto i : cell.test_functions(field<1>)) {
        const double weight = balance * qp.dV();
        for (auto j : cell.trial_functions(field<0>))
          Ke(i, j) -= qp.shape_value(i) * qp.shape_divergence(j) * weight / u_unit;
        for (auto j : cell.trial_functions(field<1>))
          Ke(i, j) -= mobility * dot(qp.shape_gradient(i), qp.shape_gradient(j)) * weight / p_unit;
      }
    }
  }
};

TEST(Invariance, OfFlowAndConsolidation) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Dice dice(seed);
    const auto factor = [&] { return dice.power(-15, 15); };
    Porous form{factor(), factor(), factor(), factor(), dice.among({0.0, dice.power(-10, 4)})};
    const bool symmetric = seed % 3 == 0;
    if (symmetric) form.balance = form.momentum * form.u_unit / form.p_unit;
    if (!symmetric && seed % 2 == 0) form.balance *= -1;
    const Solver solver =
        dice.among({Solver::automatic, Solver::direct, symmetric ? Solver::minres : Solver::gmres});
    const int n = dice.among({4, 10});
    const DofOrder order = any_order(dice);
    on_one_or_three(seed % 4 == 1, [&](const Context& parts) {
      const DofHandler dofs(square(parts, n, n), order, Field{"u", Lagrange<2, 2>{}},
                            Field{"p", Lagrange<1>{}});
      const auto flow = [&](const Vec<2>& x) {
        return form.u_unit * Vec<2>{x[1] * x[1], x[0] * x[0]};
      };
      const auto pressure = [&](const Vec<2>& x) { return form.p_unit * (x[0] + x[1]); };
      ConstraintHandler constraints(dofs);
      constraints.add(Dirichlet{"u", {"left", "right", "bottom", "top"}, flow});
      constraints.add(Dirichlet{"p", {"left", "right", "bottom", "top"}, pressure});
      auto K = allocate_matrix(dofs);
      auto f = allocate_vector(dofs), u = f;
      Assembler(dofs).assemble(form, K, f);
      apply(constraints, K, f);
      const SolveResult result =
          solve(K, f, u, {.solver = solver, .restart = 200, .throw_on_failure = false});
      const std::string trace =
          detail::text("seed ", seed, ", ", result.method, ": ", result.message);
      EXPECT_TRUE(result.converged) << trace;
      EXPECT_LE(largest_error(dofs, "u", flow, u), 1e-5 * form.u_unit) << trace;
      EXPECT_LE(largest_error(dofs, "p", pressure, u), 1e-5 * form.p_unit) << trace;
    });
  }
}

// A good conductor that loses little heat is at 293 + s / h, which only the small loss decides.
TEST(Invariance, AWeakHoldIsRightOrRefused) {
  const Scalars dofs = scalars(square(context(), 60, 60));
  for (int power = 4; power <= 14; ++power) {
    const double h = std::pow(10.0, -power);
    auto K = allocate_matrix(dofs);
    auto f = allocate_vector(dofs), u = f;
    conduct(dofs, {.source = 30 * h}, K, f);
    convect(dofs, "left", h, 293, K, f);
    const SolveResult result = solve(K, f, u, {.throw_on_failure = false});
    EXPECT_TRUE(result.converged || power > 7) << result.message;
    if (!result.converged) continue;
    EXPECT_LE(largest_error(dofs, "u", 323.0, u), 1e-3 * 323) << h;
  }
}

TEST(Mechanisms, AHingeIsNamedByEverySolverEvenUnderALoadThatItBears) {
  for (const int n : {4, 5, 24}) {
    for (const Solver solver : {Solver::automatic, Solver::direct, Solver::gmres, Solver::minres}) {
      on_one_or_three(solver == Solver::automatic, [&](const Context& parts) {
        const Vectors dofs(two_squares(parts, n, 1, 1), {"u", {}});
        ConstraintHandler constraints(dofs);
        constraints.add(Dirichlet{"u", "left", 0.0});
        auto K = allocate_matrix(dofs);
        auto f = allocate_vector(dofs);
        stiffen(dofs, 2e11, n == 5 ? 1e8 : 1, K, f);
        apply(constraints, K, f);
        SCOPED_TRACE(detail::text(name(solver), ", n ", n));
        expect_error<SolverError>([&] { (void)solve(K, f, {.solver = solver}); },
                                  {"singular", "hinge", "between (1, 1) and (2, 2)"});
      });
    }
  }
}

TEST(Mechanisms, ALooseBodyOfAnOperatorWithNoEntriesIsNamed) {
  for (const int n : {1, 40}) {
    const Scalars dofs = scalars(two_squares(context(), n, 2, 0));
    ConstraintHandler constraints(dofs);
    constraints.add(Dirichlet{"u", "left", 300.0});
    auto f = allocate_vector(dofs);
    const auto A = conduct_by_cells(dofs, f);
    const auto held = constrain(constraints, A, f);
    expect_error<SolverError>([&] { (void)solve(held, f); },
                              {"singular", "between (2, 0) and (3, 1)"});
  }
}

// Above 50,000 rows, `automatic` does not start from the direct solver.
TEST(Automatic, GoesOnUntilAMethodSolvesAnIndefiniteSystem) {
  const Scalars dofs = scalars(square(context(), 230, 230));
  for (const Material& material :
       {Material{.capacity = -60, .source = -60}, Material{.outer = -1}}) {
    ConstraintHandler constraints(dofs);
    constraints.add(Dirichlet{"u", "left", 1.0});
    auto K = allocate_matrix(dofs);
    auto f = allocate_vector(dofs);
    conduct(dofs, material, K, f);
    apply(constraints, K, f);
    EXPECT_LE(largest_error(dofs, "u", 1.0, solve(K, f)), 1e-6);
  }
}

}  // namespace
}  // namespace cementite::test
