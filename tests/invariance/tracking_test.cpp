// What a user can forget, the library keeps track of.

#include "invariance/problems.hpp"

namespace cementite::test {
namespace {

const auto arch = [](const Vec<2>& x) { return 1 + 4 * x[1] * (1 - x[1]); };

// Periodic along x, with the solution `arch` if the wall is at 1.
struct Strip {
  Scalars dofs;
  ConstraintHandler constraints{dofs};
  CsrMatrix<double> K;
  Vector<double> f = allocate_vector(dofs);

  explicit Strip(double wall = 1, const Context& parts = context())
      : dofs(scalars(square(parts, 6, 4))), K(constrain_and_allocate(wall)) {
    assemble();
  }

  CsrMatrix<double> constrain_and_allocate(double wall) {
    constraints.add(Dirichlet{"u", {"bottom", "top"}, wall});
    constraints.add(Periodic{"u", {{"left", "right"}}});
    return allocate_matrix(dofs, constraints);
  }

  void assemble(double k = 1) { conduct(dofs, {.outer = k, .source = 8}, K, f); }
};

TEST(Tracking, SolveFillsInTheTiedDofs) {
  for (const bool three : {false, true}) {
    on_one_or_three(three, [](const Context& parts) {
      Strip s(1, parts);
      apply(s.constraints, s.K, s.f);
      Vector<double> u = solve(s.K, s.f);
      EXPECT_LE(largest_error(s.dofs, "u", arch, u), 1e-9);
      apply(s.constraints, u);
      EXPECT_LE(largest_error(s.dofs, "u", arch, u), 1e-9);
    });
  }
}

TEST(Tracking, AnOverwrittenCorrectionIsOneNoLonger) {
  Strip s;
  MultiVector loads(s.dofs.map());
  loads.push_back(s.f);
  const Vector<double> load = s.f;
  apply_zero(s.constraints, s.K, s.f);
  const Vector<double> correction = solve(s.K, s.f);
  const auto expect_condensed = [&](const std::function<void(Vector<double>&)>& overwrite) {
    Vector<double> x = correction;
    overwrite(x);
    const Index held = s.constraints.constrained_dofs()[0];
    EXPECT_NE(x.at(held), 0);
    apply_zero(s.constraints, x);
    EXPECT_EQ(x.at(held), 0);
  };
  expect_condensed([&](Vector<double>& x) { loads.get_column(0, x); });
  expect_condensed([&](Vector<double>& x) { Amg(s.K).apply(load, x); });
}

TEST(Tracking, ASecondApplyChangesNothing) {
  Strip s;
  apply(s.constraints, s.K, s.f);
  apply(s.constraints, s.K, s.f);
  EXPECT_LE(largest_error(s.dofs, "u", arch, solve(s.K, s.f)), 1e-9);
}

TEST(Tracking, ANewLoadIsRefusedUnlessTheConstraintsAreHomogeneous) {
  Strip warm;
  Vector<double> raw = warm.f;
  apply(warm.constraints, warm.K, warm.f);
  expect_error<InputError>([&] { (void)solve(warm.K, raw); }, {"apply_rhs"});
  expect_error<InputError>([&] { apply(warm.constraints, warm.K, raw); }, {"apply_rhs"});

  Strip cold(0);
  const Vector<double> load = cold.f;
  apply(cold.constraints, cold.K, cold.f);
  const auto exact = [](const Vec<2>& x) { return arch(x) - 1; };
  EXPECT_LE(largest_error(cold.dofs, "u", exact, solve(cold.K, load)), 1e-9);
}

TEST(Tracking, AProductOfTheConstrainedMatrixIsNoLoad) {
  Strip s;
  apply(s.constraints, s.K, s.f);
  const Vector<double> x = wavy(s.dofs);
  Vector<double> product = x;
  s.K.apply(x, product);
  axpby(2, product, 0, s.f);
  Vector<double> error = solve(s.K, s.f);
  axpby(-2, x, 1, error);
  EXPECT_LE(norm(error), 1e-8 * norm(x));
}

TEST(Tracking, ALoadGetsThePrescribedValuesOnlyOnce) {
  Strip s;
  const CsrMatrix<double> raw_K = s.K;
  const Vector<double> raw = s.f;
  const auto data = apply(s.constraints, s.K);
  apply_rhs(data, s.f);
  Vector<double> u = raw, sum = raw, other = s.f;
  expect_error<InputError>([&] { ThetaMethod(s.constraints, raw_K, raw_K, s.f, u).step(1); },
                           {"before apply"});
  axpby(1, s.f, 1, sum);
  expect_error<InputError>([&] { apply_rhs(data, sum); }, {"already holds"});
  CsrMatrix<double> unused = raw_K;
  convect(s.dofs, "top", 1, 1, unused, other);
  expect_error<InputError>([&] { apply_rhs(data, other); }, {"already holds"});

  Kokkos::deep_copy(s.f.values(), 0);
  axpby(1, raw, 1, s.f);
  apply_rhs(data, s.f);
  EXPECT_LE(largest_error(s.dofs, "u", arch, solve(s.K, s.f)), 1e-9);
}

TEST(Tracking, ANewtonLoopMayApplyZeroToItsCorrection) {
  Strip s;
  Vector<double> u(s.f.map()), r = u;
  apply(s.constraints, u);
  s.K.apply(u, r);
  axpby(-1, s.f, 1, r);
  apply_zero(s.constraints, s.K, r);
  Vector<double> step = solve(s.K, r);
  axpby(-1, step, 0, step);
  apply_zero(s.constraints, step);
  axpby(1, step, 1, u);
  EXPECT_LE(largest_error(s.dofs, "u", arch, u), 1e-9);
}

TEST(Tracking, AMultipleOfATreatedResidualGivesACorrection) {
  Strip s;
  (void)apply(s.constraints, s.K);
  apply_zero(s.constraints, s.f);
  axpby(-1, s.f, 0, s.f);
  const auto exact = [](const Vec<2>& x) { return 1 - arch(x); };
  EXPECT_LE(largest_error(s.dofs, "u", exact, solve(s.K, s.f)), 1e-9);
}

TEST(Tracking, WhatNeedsAnUnconstrainedMatrixRefusesAnother) {
  Strip s;
  const CsrMatrix<double> raw = s.K;
  apply(s.constraints, s.K, s.f);
  Vector<double> u = solve(s.K, s.f);
  const std::vector<std::string> cure = {"before apply"};
  expect_error<InputError>([&] { (void)reactions(s.constraints, s.K, u, s.f); }, cure);
  expect_error<InputError>([&] { (void)reactions(s.constraints, raw, u, s.f); }, cure);
  expect_error<InputError>([&] { ThetaMethod(s.constraints, raw, s.K, {}, u).step(1); }, cure);
  expect_error<InputError>([&] { lowest_modes(s.constraints, s.K, raw, 1); }, cure);
  convect(s.dofs, "top", 1, 0, s.K, s.f);
  expect_error<InputError>([&] { (void)solve(s.K, s.f); }, {"added to K after"});
}

TEST(Tracking, ASolverFollowsItsMatrix) {
  for (const Solver method : {Solver::direct, Solver::cg}) {
    Strip s;
    LinearSolver<double> solver(s.K, {.solver = method});
    Vector<double> u = s.f;
    for (const double k : {1.0, 10.0}) {
      s.assemble(k);
      apply(s.constraints, s.K, s.f);
      solver.solve(s.f, u);
      EXPECT_NEAR(maximum(u), 1 + 1 / k, 1e-9);
    }
  }
}

TEST(Tracking, ASolverKnowsThatItsMatrixHasEnded) {
  Strip s;
  auto K = std::make_unique<CsrMatrix<double>>(s.K);
  LinearSolver<double> solver(*K);
  K.reset();
  Vector<double> u = s.f;
  expect_error<InputError>([&] { solver.solve(s.f, u); }, {"K, which no longer exists"});
}

struct Weighted {
  VectorView<const double> u;
  CellDataView<const double> weights;

  template <class Cell, class Point>
  KOKKOS_FUNCTION double operator()(const Cell& cell, const Point& qp) const {
    return weights[cell.id()] * qp.function_value(u);
  }
};

TEST(Tracking, DataOfAnotherLayoutIsRefusedBeforeTheLaunch) {
  const Plane grid = square(context(), 4, 4);
  const Scalars dofs = scalars(grid);
  auto own = allocate_vector(dofs), twin = allocate_vector(scalars(grid));
  const auto foreign = allocate_vector(DofHandler(grid, Field{"u", Lagrange<2>{}}));
  const CellData<double> weights(grid, 2.0), others(square(context(), 2, 2), 2.0);
  twin.fill(1);
  EXPECT_NEAR(integrate(dofs, Weighted{twin.view(), weights.view()}), 2, 1e-12);
  expect_error<InputError>(
      [&] {
        (void)integrate(dofs, Weighted{foreign.view(), weights.view()});
      },
      {"dof handler"});
  expect_error<InputError>(
      [&] {
        (void)integrate(dofs, Weighted{own.view(), others.view()});
      },
      {"grid"});
}

// The mean of u over the dofs is 300, in place of any boundary condition but a flux.
TEST(LargeConstraints, OneOverAllDofsAddsNoEntries) {
  for (const bool three : {false, true}) {
    on_one_or_three(three, [](const Context& parts) {
      const Scalars dofs = scalars(square(parts, 100, 100));
      const auto n = static_cast<Index>(dofs.ndofs());
      AffineConstraint mean{dof_at(dofs, "u", Vec<2>{0.3, 0.7}), {}, 300.0 * n};
      for (Index dof = 0; dof < n; ++dof) {
        if (dof != mean.dof) mean.masters.push_back({dof, -1.0});
      }
      ConstraintHandler constraints(dofs);
      constraints.add(mean);
      auto K = allocate_matrix(dofs, constraints);
      EXPECT_EQ(K.nnz(), allocate_matrix(dofs).nnz());
      auto f = allocate_vector(dofs), exact = f;
      conduct(dofs, {}, K, f);
      const auto ramp = [](const Vec<2>& x) { return 299.5 + x[0]; };
      interpolate(dofs, "u", ramp, exact);
      K.apply(exact, f);
      apply(constraints, K, f);
      EXPECT_LE(largest_error(dofs, "u", ramp, solve(K, f)), 1e-6);
    });
  }
}

// Each half of the square has a mean of its own.
TEST(LargeConstraints, TwoHoldInEitherOrder) {
  const Scalars dofs = scalars(square(context(), 70, 70));
  const auto ramp = [](const Vec<2>& x) { return 299.5 + x[0]; };
  auto exact = allocate_vector(dofs);
  interpolate(dofs, "u", ramp, exact);
  const std::vector<double> values = exact.to_host();
  std::vector<AffineConstraint> means{{dof_at(dofs, "u", Vec<2>{0.3, 0.7})},
                                      {dof_at(dofs, "u", Vec<2>{0.8, 0.2})}};
  for (Index dof = 0; dof < exact.size(); ++dof) {
    AffineConstraint& mean = means[values[dof] < 300 ? 0 : 1];
    mean.constant += values[dof];
    if (dof != mean.dof) mean.masters.push_back({dof, -1.0});
  }
  for (const int first : {0, 1}) {
    ConstraintHandler constraints(dofs);
    constraints.add(means[first]);
    constraints.add(means[1 - first]);
    auto K = allocate_matrix(dofs, constraints);
    auto f = allocate_vector(dofs);
    conduct(dofs, {}, K, f);
    K.apply(exact, f);
    apply(constraints, K, f);
    EXPECT_LE(largest_error(dofs, "u", ramp, solve(K, f)), 1e-4);
  }
}

// With few masters, or with no entries, the constant of the constraint goes into the load.
TEST(LargeConstraints, ALargeMeanValueIsRightOrRefused) {
  for (const int side : {28, 100}) {
    const Scalars dofs = scalars(square(context(), side, side));
    const auto n = static_cast<Index>(dofs.ndofs());
    AffineConstraint mean{0, {}, 300.0 * n};
    for (Index dof = 1; dof < n; ++dof) mean.masters.push_back({dof, -1.0});
    ConstraintHandler constraints(dofs);
    constraints.add(mean);
    auto f = allocate_vector(dofs), u = f;
    const auto A = conduct_by_cells(dofs, f);
    const auto ramp = [](const Vec<2>& x) { return 299.5 + x[0]; };
    interpolate(dofs, "u", ramp, u);
    A.apply(u, f);
    u.fill(0);
    const auto held = constrain(constraints, A, f);
    if (solve(held, f, u, {.throw_on_failure = false}).converged) {
      EXPECT_LE(largest_error(dofs, "u", ramp, u), 1e-3) << side;
    } else {
      EXPECT_GT(side, 28);
    }
  }
}

TEST(LargeConstraints, ManyDofsFollowOneMaster) {
  const int n = 20'000;
  const Scalars dofs =
      scalars(generate_grid<Quadrilateral>(context(), {2, n}, {0, 0}, {1, n / 2.0}));
  ConstraintHandler constraints(dofs);
  constraints.add(Dirichlet{"u", "left", 0.0});
  const std::vector<Index> plate = set_dofs(dofs, "u", "right");
  std::vector<AffineConstraint> ties;
  for (std::size_t k = 1; k < plate.size(); ++k) ties.push_back({plate[k], {{plate[0], 1.0}}});
  constraints.add(ties);
  auto K = allocate_matrix(dofs, constraints);
  auto f = allocate_vector(dofs), u = f;
  conduct(dofs, {.source = 2}, K, f);
  apply(constraints, K, f);
  EXPECT_LE(K.nnz(), 30 * n);
  EXPECT_LE(solve(K, f, u).iterations, 30);
  EXPECT_LE(largest_error(
                dofs, "u", [](const Vec<2>& x) { return x[0] * (2 - x[0]); }, u),
            1e-8);
}

}  // namespace
}  // namespace cementite::test
