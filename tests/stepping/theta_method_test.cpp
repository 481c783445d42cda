#include "cementite/fem/solvers/theta_method.hpp"

#include "stepping/rod.hpp"

namespace cementite::test {
namespace {

double cold(double /*x*/, double /*t*/) { return 0; }
double arch(double x) { return std::sin(pi * x); }

TEST(ThetaMethod, MultipliesAModeByItsFactorInStepsOfAnyLength) {
  for (const double theta : {0.0, 0.3, 0.5, 1.0}) {
    Rod rod(6);
    rod.hold_ends(cold);
    const auto M = rod.mass(), K = rod.stiffness();
    auto u = rod.sample(arch);
    ThetaMethod method(rod.constraints, M, K, {}, u, {.theta = theta});
    double amplitude = 1;
    for (const double dt : {0.004, 0.004, 0.001, 0.003}) {
      method.step(dt);
      const double z = dt * rod.eigenvalue(pi);
      amplitude *= (1 - (1 - theta) * z) / (1 + theta * z);
    }
    EXPECT_LT(rod.error(u, [&](double x) { return amplitude * arch(x); }), 1e-11) << theta;
    EXPECT_DOUBLE_EQ(method.time(), 0.012);
  }
}

// u = (1 + x) sin(3 t) is linear in x, so all of the error is that of the steps.
TEST(ThetaMethod, HasItsOrderWithALoadAndEndsThatMove) {
  const auto exact = [](double x, double t) { return (1 + x) * std::sin(3 * t); };
  for (const double theta : {0.0, 0.5, 0.75, 1.0}) {
    const auto error = [&](int steps) {
      Rod rod(4);
      rod.hold_ends(exact);
      rod.constraints.update(1);
      const auto M = rod.mass(), K = rod.stiffness(0.1);
      const auto load = [&](double t, Vector<double>& f) {
        M.apply(rod.sample([&](double x) { return 3 * (1 + x) * std::cos(3 * t); }), f);
      };
      auto u = rod.sample([&](double x) { return exact(x, 1); });
      ThetaMethod method(rod.constraints, M, K, load, u, {.theta = theta});
      for (int step = 0; step < steps; ++step) method.step(0.5 / steps);
      return rod.error(u, [&](double x) { return exact(x, 1.5); });
    };
    EXPECT_NEAR(observed_order(64, error), theta == 0.5 ? 2 : 1, 0.05) << theta;
  }
}

// With its ends tied, the rod is a ring, on which sin(2 pi x) is a mode. A source heats it evenly.
TEST(ThetaMethod, KeepsTies) {
  Rod rod(8);
  rod.constraints.add(AffineConstraint{rod.dof[8], {{rod.dof[0], 1}}});
  const auto M = rod.mass(), K = rod.stiffness();
  auto f = rod.constant(0);
  M.apply(rod.constant(5), f);
  auto u = rod.sample([](double x) { return arch(2 * x); });
  ThetaMethod method(rod.constraints, M, K, f, u);
  method.step(0.1);
  const double amplitude = 1 / (1 + 0.1 * rod.eigenvalue(2 * pi));
  EXPECT_LT(rod.error(u, [&](double x) { return 0.5 + amplitude * arch(2 * x); }), 1e-10);
}

TEST(ThetaMethod, FollowsNewValuesOfTheMatrices) {
  Rod rod(6);
  rod.hold_ends(cold);
  const auto M = rod.mass(), stiffer = rod.stiffness(3);
  auto K = rod.stiffness();
  auto u = rod.sample(arch);
  ThetaMethod method(rod.constraints, M, K, {}, u);
  method.step(0.1);
  K = stiffer;
  method.update();
  method.step(0.1);
  const double z = 0.1 * rod.eigenvalue(pi);
  EXPECT_LT(rod.error(u, [&](double x) { return arch(x) / (1 + z) / (1 + 3 * z); }), 1e-10);
}

TEST(ThetaMethod, UpdatesItsPreconditionerOnlyWhenTheStepChanges) {
  Rod rod(6);
  rod.hold_ends(cold);
  const auto M = rod.mass(), K = rod.stiffness();
  auto u = rod.constant(1);
  ThetaMethod method(rod.constraints, M, K, {}, u);
  const auto counter = std::make_shared<CountingIdentity>();
  method.linear_solver().set_preconditioner(counter);
  for (const double dt : {0.1, 0.1, 0.1, 0.2, 0.2}) method.step(dt);
  EXPECT_EQ(counter->updates, 2);
}

// From a step in which M rules to one in which K does.
TEST(ThetaMethod, KeepsMultigridFastAsTheStepGrows) {
  Rod rod(3000);
  rod.hold_ends(cold);
  const auto M = rod.mass(), K = rod.stiffness();
  auto u = rod.sample(arch);
  ThetaMethod method(rod.constraints, M, K, {}, u, {.linear = multigrid});
  double amplitude = 1;
  for (const double dt : {1e-9, 1e-6, 1e-3, 1e-1, 1e-1}) {
    EXPECT_LE(method.step(dt).iterations, 40) << dt;
    amplitude /= 1 + dt * rod.eigenvalue(pi);
  }
  EXPECT_LT(rod.error(u, [&](double x) { return amplitude * arch(x); }), 1e-8);
}

template <class T>
void expect_to_decay_to_nothing() {
  Rod rod(6);
  rod.hold_ends(cold);
  const auto M = rod.mass<T>(), K = rod.stiffness<T>();
  auto u = rod.constant<T>(1);
  ThetaMethod method(rod.constraints, M, K, {}, u, {.linear = {.solver = Solver::cg}});
  EXPECT_EQ(minimum(u), 0);
  for (int step = 0; step < 200; ++step) method.step(100);
  EXPECT_LT(norm(u), 10 * std::numeric_limits<T>::min());
}

TEST(ThetaMethod, DecaysToTheSmallestNumbersOfEitherPrecision) {
  expect_to_decay_to_nothing<float>();
  expect_to_decay_to_nothing<double>();
}

TEST(ThetaMethod, RefusesBadInput) {
  const Rod rod(4), other(3);
  const auto M = rod.mass(), K = rod.stiffness();
  auto u = rod.sample(arch);
  const auto step = [&](const CsrMatrix<double>& mass, const TimeDependentLoad<double>& f,
                        double theta, double dt) {
    return [=, &rod, &K, &u] { ThetaMethod(rod.constraints, mass, K, f, u, {theta}).step(dt); };
  };
  for (const double bad : {-0.1, std::numeric_limits<double>::infinity(), std::nan("")}) {
    expect_error<InputError>(step(M, {}, bad, 1), {"theta is"});
    expect_error<InputError>(step(M, {}, 1, bad), {"dt is"});
  }
  expect_error<InputError>(step(M, {}, 1, 0), {"dt is 0"});
  expect_error<InputError>(step(other.mass(), {}, 1, 1), {"M and K"});
  expect_error<InputError>(step(allocate_matrix(rod.dofs, {.interfaces = true}), {}, 1, 1),
                           {"different patterns"});
  expect_error<InputError>(step(M, other.constant(1), 1, 1), {"different index maps"});
  expect_error<SolverError>(step(M, rod.constant(std::nan("")), 1, 2), {"load", "time 2"});
  u.fill(std::nan(""));
  expect_error<SolverError>(step(M, {}, 1, 1), {"first state", "NaN"});
}

}  // namespace
}  // namespace cementite::test
