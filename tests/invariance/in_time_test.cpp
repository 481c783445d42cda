// Steppers and modes, in any units.

#include <numbers>

#include "invariance/problems.hpp"

namespace cementite::test {
namespace {

// An insulated square of n by n cells, whose highest eigenvalue is 24 n^2 k / c.
template <class T = double>
struct Plate {
  Scalars dofs;
  ConstraintHandler constraints{dofs};
  CsrMatrix<T> K = allocate_matrix<T>(dofs), M = K;
  Vector<T> f = allocate_vector<T>(dofs), u = f, v = f;

  explicit Plate(int n, double k = 1, double c = 1, const Context& parts = context())
      : dofs(scalars(square(parts, n, n))) {
    conduct(dofs, {.outer = 0, .capacity = c}, M, f);
    conduct(dofs, {.outer = k, .source = c}, K, f);
  }
};

template <class Stepper>
double named_step(Stepper& stepper, double dt) {
  try {
    stepper.step(dt);
  } catch (const SolverError& error) {
    const std::string message = error.what();
    const std::string lead = "the longest stable step is ";
    return std::stod(message.substr(message.find(lead) + lead.size()));
  }
  return 0;
}

TEST(Stability, AStepAboveTheStableOneIsRefusedAndThatIsNamed) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    Dice dice(seed);
    const int n = dice.among({2, 20});
    const double k = dice.power(-15, 15);
    const double c = dice.power(-15, 15);
    const double highest = 24.0 * n * n * k / c;
    on_one_or_three(seed == 1, [&](const Context& parts) {
      Plate p(n, k, c, parts);
      const auto check = [&](auto stepper, double limit) {
        const double named = named_step(stepper, 1.002 * limit);
        EXPECT_LE(named, limit * (1 + 1e-9)) << seed;
        EXPECT_GE(named, 0.97 * limit) << seed;
        EXPECT_EQ(stepper.time(), 0);
        EXPECT_EQ(named_step(stepper, 0.999 * limit), 0);
      };
      check(ThetaMethod(p.constraints, p.M, p.K, p.f, p.u, {.theta = 0.25}), 4 / highest);
      p.constraints.update(0);
      check(Newmark(p.constraints, p.M, p.K, p.f, p.u, p.v, {.beta = 0}), 2 / std::sqrt(highest));
    });
  }
}

TEST(Stability, AFlowShortensTheStableStep) {
  Plate p(10);
  conduct(p.dofs, {.outer = 0.01, .velocity = 10}, p.K, p.f);
  p.constraints.add(Dirichlet{"u", {"left", "right"}, 0.0});
  interpolate(p.dofs, "u", 1.0, p.u);
  ThetaMethod method(p.constraints, p.M, p.K, {}, p.u, {.theta = 0});
  const double dt = named_step(method, 0.05);  // stable for the conduction alone
  ASSERT_GT(dt, 0);
  for (int step = 0; step < 300; ++step) method.step(dt);
  EXPECT_LT(maximum(p.u), 10);
}

TEST(Tracking, SteppersFollowTheirMatrices) {
  Plate p(4);
  ThetaMethod method(p.constraints, p.M, p.K, p.f, p.u);
  method.step(1);
  conduct(p.dofs, {.outer = 0, .capacity = 4}, p.M, p.v);
  method.step(1);
  EXPECT_LE(largest_error(p.dofs, "u", 1.25, p.u), 1e-9);

  Plate q(4);
  Vector<double> unused = q.f;
  Newmark newmark(q.constraints, q.M, q.K, q.f, q.u, q.v);
  newmark.step(1);
  conduct(q.dofs, {.outer = 0, .capacity = 4}, q.M, unused);
  newmark.step(1);
  EXPECT_LE(largest_error(q.dofs, "u", 0.5 + 1 + 0.125, q.u), 1e-9);
}

// It warms by 1 in a unit of time.
TEST(Invariance, ATransientInSinglePrecisionIsRightOrRefused) {
  Plate<float> slow(2, 1e-3);
  slow.u.fill(293);
  ThetaMethod creeping(slow.constraints, slow.M, slow.K, slow.f, slow.u);
  for (int step = 0; step < 2000; ++step) creeping.step(1e-5);  // below the last place of u
  EXPECT_LE(largest_error(slow.dofs, "u", 293.02, slow.u), 1e-4);

  Plate<float> fast(20, 400);
  fast.u.fill(293);
  ThetaMethod drifting(fast.constraints, fast.M, fast.K, fast.f, fast.u);
  expect_error<SolverError>(
      [&] {
        for (int step = 0; step < 1000; ++step) drifting.step(1e-4);
      },
      {"use double precision"});
}

// A string that a penalty holds at 1 at its left end.
TEST(Invariance, OfVibrationsUnderAPenalty) {
  constexpr double wave = std::numbers::pi / 2;
  const auto shape = [](double height) {
    return [height](const Vec<2>& x) { return 1 + height * std::sin(wave * x[0]); };
  };
  for (const double penalty : {1e10, 1e20, 1e28}) {
    Plate p(24);
    p.f.fill(0);
    convect(p.dofs, "left", penalty, 1, p.K, p.f);
    EXPECT_NEAR(lowest_modes(p.K, p.M, 2).eigenvalues[0], wave * wave, 2e-3) << penalty;
    interpolate(p.dofs, "u", shape(1), p.u);
    Newmark newmark(p.constraints, p.M, p.K, p.f, p.u, p.v);
    for (int step = 0; step < 40; ++step) newmark.step(0.01);
    EXPECT_LE(largest_error(p.dofs, "u", shape(std::cos(0.4 * wave)), p.u), 2e-4) << penalty;
  }
}

TEST(Invariance, OfModes) {
  const int n = 12;
  const double wave = std::numbers::pi / n;
  const double second = 6.0 * n * n * (1 - std::cos(wave)) / (2 + std::cos(wave));
  for (unsigned seed = 0; seed < 6; ++seed) {
    Dice dice(seed);
    const double k = dice.power(-15, 15);
    const double c = dice.power(-15, 15);
    on_one_or_three(seed == 1, [&](const Context& parts) {
      const Plate p(n, k, c, parts);
      const Modes modes = lowest_modes(p.K, p.M, 3);
      EXPECT_NEAR(modes.eigenvalues[0] * c / k, 0, 1e-9);
      EXPECT_NEAR(modes.eigenvalues[2] * c / k, second, 1e-8);
    });
  }
}

// The middle third moves as one, so the lowest mode is sin(w x) with w tan(w / 3) = 6.
TEST(Invariance, ModesWithAStiffPartAreRightOrRefused) {
  for (const double contrast : {1e6, 1e9, 1e13}) {
    Plate p(24);
    conduct(p.dofs, {1, contrast}, p.K, p.f);
    p.constraints.add(Dirichlet{"u", {"left", "right"}, 0.0});
    try {
      const double w = std::sqrt(lowest_modes(p.constraints, p.K, p.M, 1).eigenvalues[0]);
      EXPECT_NEAR(w * std::tan(w / 3), 6, 0.03) << contrast;
    } catch (const SolverError& error) {
      EXPECT_GT(contrast, 1e10) << error.what();
      EXPECT_NE(std::string(error.what()).find("precision"), std::string::npos) << error.what();
    }
  }
}

}  // namespace
}  // namespace cementite::test
