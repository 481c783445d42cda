#include "cementite/fem/solvers/newton.hpp"

#include "stepping/rod.hpp"

namespace cementite::test {
namespace {

using Law = std::function<std::pair<double, double>(double)>;  // stress and slope, by the strain

std::pair<double, double> cubic(double e) { return {e + e * e * e, 1 + 3 * e * e}; }
std::pair<double, double> saturating(double e) { return {std::atan(e), 1 / (1 + e * e)}; }
std::pair<double, double> logarithmic(double e) { return {std::log(1 + e), 1 / (1 + e)}; }

// Held at the left, and pulled at the right by the load factor: all cells have that stress.
template <class T = double>
struct Bar : Rod {
  Law law;
  double unit = 1;          // of force
  double pull_on_left = 0;  // as a share of that on the right
  CsrMatrix<T> K = allocate_matrix<T>(dofs);
  Vector<T> u = allocate_vector<T>(dofs);

  explicit Bar(Law material, int cells = 8) : Rod(cells), law(std::move(material)) {
    constraints.add(Dirichlet{"u", "left", 0.0});
  }

  Newton<T> newton(const NewtonOptions& options = {}) {
    const auto assemble = [this](CsrMatrix<T>& tangent, Vector<T>& r, double load) {
      const std::vector<double> x = by_node(u);
      std::vector<double> forces(n + 1);
      forces[0] = pull_on_left * unit * load;
      forces[n] = -unit * load;
      set(tangent, [&](int cell) {
        const auto [stress, slope] = law((x[cell + 1] - x[cell]) / h);
        forces[cell] -= unit * stress;
        forces[cell + 1] += unit * stress;
        const double k = unit * slope / h;
        return std::array{k, -k, k};
      });
      axpby(1, vector<T>(forces), 1, r);
    };
    return {constraints, K, u, assemble, options};
  }

  void stretch(double strain) {
    u = sample<T>([&](double x) { return strain * x; });
  }
  [[nodiscard]] double distance_from(double strain) const {
    return error(u, [&](double x) { return strain * x; });
  }
};

TEST(Newton, FindsASolutionFarSmallerThanItsGuess) {
  for (const double load : {1e-9, 1e-15, 1e-30}) {
    Bar bar([](double strain) { return std::pair(3 * strain, 3.0); }, 7);
    auto newton = bar.newton();
    newton.solve(0.7);
    const double unit = maximum(bar.u) / 0.7;
    newton.solve(load);
    EXPECT_NEAR(maximum(bar.u) / load, unit, 1e-9 * unit) << load;
    EXPECT_TRUE(newton.solve(0).converged);
  }
}

TEST(Newton, ConvergesQuadratically) {
  Bar bar(cubic);
  bar.stretch(1.5);
  const NewtonResult result = bar.newton().solve(2);
  EXPECT_TRUE(result.converged);
  EXPECT_EQ(result.stop, NewtonStop::tolerance);
  EXPECT_LT(bar.distance_from(1), 1e-10);
  ASSERT_EQ(result.iterations, 5);
  EXPECT_EQ(result.step_lengths, std::vector<double>(5, 1));
  EXPECT_NEAR(result.residuals[0], 1.5 + 3.375 - 2, 1e-12);
  // Near the root, the next residual is r^2 f'' / (2 f'^2).
  EXPECT_NEAR(result.residuals[4] / std::pow(result.residuals[3], 2), 6 / 32.0, 1e-3);
}

TEST(Newton, TakesTheSameStepsInAnyUnits) {
  for (const double unit : {1e-100, 1e-9, 1e12, 1e100}) {
    Bar bar(cubic);
    bar.unit = unit;
    bar.stretch(1.5);
    EXPECT_EQ(bar.newton().solve(2).iterations, 5) << unit;
    EXPECT_LT(bar.distance_from(1), 1e-10) << unit;
  }
}

TEST(Newton, StopsAtEitherTolerance) {
  for (const NewtonOptions& options : {NewtonOptions{.rtol = 0.1}, NewtonOptions{.atol = 0.1}}) {
    Bar bar(cubic);
    bar.stretch(1.5);
    EXPECT_EQ(bar.newton(options).solve(2).iterations, 2);  // 2.875, 0.568, 0.048
  }
  Bar unloaded(cubic);
  EXPECT_EQ(unloaded.newton().solve(0).iterations, 0);
}

template <class T>
void expect_to_settle() {
  Bar<T> bar(cubic, 50);
  auto newton = bar.newton({.rtol = 0});
  const double root = 0.6823278038280193;
  EXPECT_EQ(newton.solve(1).stop, NewtonStop::rounding);
  EXPECT_LT(bar.distance_from(root), 100 * std::numeric_limits<T>::epsilon());
  const NewtonResult again = newton.solve(1);  // the first residual is noise
  EXPECT_TRUE(again.converged);
  EXPECT_LE(again.iterations, 1);
}

TEST(Newton, SettlesAtTheRoundingLevelOfEitherPrecision) {
  expect_to_settle<float>();
  expect_to_settle<double>();
}

TEST(Newton, SettlesWhereTermsCancelInTheResidual) {
  Bar bar([](double e) { return std::pair((1e6 + cubic(e).first) - 1e6, cubic(e).second); });
  EXPECT_EQ(bar.newton({.rtol = 0}).solve(0.7).stop, NewtonStop::rounding);
  EXPECT_NEAR(cubic(maximum(bar.u)).first, 0.7, 1e-9);
}

// For atan, plain Newton diverges from beyond 1.39.
TEST(Newton, LineSearchSavesWhatWouldDiverge) {
  Bar bar(saturating);
  bar.stretch(3);
  const NewtonResult plain =
      bar.newton({.max_iterations = 3, .line_search = false, .throw_on_failure = false}).solve(0);
  EXPECT_FALSE(plain.converged);
  EXPECT_EQ(plain.stop, NewtonStop::iteration_limit);
  EXPECT_GT(bar.distance_from(0), 1000);

  bar.stretch(3);
  const NewtonResult searched = bar.newton().solve(0);
  EXPECT_LT(bar.distance_from(0), 1e-9);
  EXPECT_LT(searched.step_lengths.front(), 1);
  EXPECT_EQ(searched.step_lengths.back(), 1);
  EXPECT_TRUE(std::is_sorted(searched.residuals.rbegin(), searched.residuals.rend()));
}

// The first step would end at a strain of -3, and half of it at -1.5.
TEST(Newton, ShortensAStepThatGivesNan) {
  for (const bool line_search : {true, false}) {
    Bar bar(logarithmic);
    EXPECT_EQ(bar.newton({.line_search = line_search}).solve(-3).step_lengths[0], 0.25);
    EXPECT_LT(bar.distance_from(std::exp(-3) - 1), 1e-9);
  }
}

// J - 1 / J, the stress of a Neo-Hookean bar, has a second root with J < 0.
TEST(Newton, ShortensAStepThatIsNotAdmissible) {
  for (const bool checked : {false, true}) {
    Bar bar([](double e) { return std::pair(1 + e - 1 / (1 + e), 1 + 1 / ((1 + e) * (1 + e))); });
    auto newton = bar.newton();
    if (checked) newton.set_admissible([&] { return minimum(bar.u) > -1; });
    newton.solve(-9.9);
    EXPECT_LT(bar.distance_from((checked ? 0.1 : -10) - 1), 1e-8);
  }
}

// Put into u at once, the end's value would turn the last cell inside out.
TEST(Newton, TakesUToPrescribedValuesAlongTheTangent) {
  Bar bar(logarithmic);
  bar.hold_ends([](double x, double load) { return -0.9 * load * x; });
  auto newton = bar.newton();
  EXPECT_EQ(newton.solve(0.5).iterations, 1);
  EXPECT_LT(bar.distance_from(-0.45), 1e-10);
  EXPECT_EQ(newton.step_load({.from = 0.5, .steps = 2}).size(), 2);
  EXPECT_EQ(bar.by_node(bar.u).back(), -0.9);
  EXPECT_LT(bar.distance_from(-0.9), 1e-10);
}

// With u(1) = u(1/2) + 0.25, the right half has a strain of 0.5, and the tie takes the load on.
TEST(Newton, KeepsTies) {
  Bar bar(cubic);
  bar.constraints.add(AffineConstraint{bar.dof[8], {{bar.dof[4], 1}}, 0.25});
  bar.K = allocate_matrix(bar.dofs, bar.constraints);
  bar.newton().solve(10);
  EXPECT_LT(bar.error(bar.u, [](double x) { return x < 0.5 ? 2 * x : 0.75 + x / 2; }), 1e-9);
}

// Both ends are pulled, and neither is held.
TEST(Newton, SolvesAFreeBodyWhoseNullSpaceIsDeclared) {
  Bar bar(cubic);
  bar.constraints = ConstraintHandler(bar.dofs);
  bar.pull_on_left = 1;
  bar.newton({.linear = {.null_space = NullSpace::constants, .project_load = true}}).solve(2);
  EXPECT_LT(bar.error(bar.u, [](double x) { return x - 0.5; }), 1e-9);
}

TEST(Newton, UpdatesOnePreconditionerWithEachTangent) {
  Bar bar(cubic);
  auto newton = bar.newton();
  const auto counter = std::make_shared<CountingIdentity>();
  newton.linear_solver().set_preconditioner(counter);
  int iterations = 0;
  for (const LoadStep& step : newton.step_load({.to = 2, .steps = 3})) {
    iterations += step.newton.iterations;
  }
  EXPECT_EQ(counter->updates, iterations);
  EXPECT_LT(bar.distance_from(1), 1e-9);
}

TEST(Newton, KeepsMultigridFastAsTheTangentChanges) {
  Bar bar(cubic, 3000);
  const NewtonResult result = bar.newton({.linear = multigrid}).solve(10);  // K grows 13-fold
  EXPECT_LT(bar.distance_from(2), 1e-8);
  EXPECT_LE(result.linear_iterations, 40 * result.iterations);
}

TEST(Newton, SaysWhyItFails) {
  const auto expect_failure = [](const Law& law, const NewtonOptions& options, NewtonStop stop,
                                 const std::string& cause) {
    Bar bar(law);
    expect_error<SolverError>([&] { bar.newton(options).solve(1); }, {"Newton", cause});
    NewtonOptions quiet = options;
    quiet.throw_on_failure = false;
    bar.stretch(0);
    const NewtonResult result = bar.newton(quiet).solve(1);
    EXPECT_FALSE(result.converged);
    EXPECT_EQ(result.stop, stop) << result.message;
    EXPECT_TRUE(std::isfinite(norm(bar.u)));
  };
  expect_failure(cubic, {.max_iterations = 2}, NewtonStop::iteration_limit, "after 2 iterations");
  expect_failure([](double e) { return std::pair(-e, 1.0); }, {}, NewtonStop::line_search,
                 "derivative");
  expect_failure([](double e) { return std::pair(e * e * e, 3 * e * e); }, {},
                 NewtonStop::linear_solve, "tangent");
  expect_failure([](double e) { return logarithmic(e - 2); }, {}, NewtonStop::not_finite,
                 "first u");
  expect_failure([](double e) { return std::pair(std::sqrt(-e), 1.0); }, {}, NewtonStop::not_finite,
                 "shortest step");
}

TEST(LoadSteps, AreEqualAndEachIsCommittedAtItsSolution) {
  Bar bar(saturating);
  std::vector<double> loads;
  const auto taken = bar.newton().step_load({.to = -1.5, .steps = 3}, [&](const LoadStep& step) {
    loads.push_back(step.load);
    EXPECT_TRUE(step.whole);
    EXPECT_EQ(step.number, std::ssize(loads));
    EXPECT_LT(bar.distance_from(std::tan(step.load)), 1e-7);
  });
  EXPECT_EQ(loads, (std::vector<double>{-0.5, -1, -1.5}));
  EXPECT_EQ(taken.size(), 3);
}

// A material that cannot take much strain in one step while it is nearly unstrained.
TEST(LoadSteps, AreCutBackAndGrowAgain) {
  Bar bar([](double e) { return std::pair(e, 1.0); });
  double committed = 0;
  auto newton = bar.newton();
  newton.set_admissible([&] { return committed > 0.4 || maximum(bar.u) < committed + 0.3; });
  std::vector<double> loads;
  std::vector<bool> whole;
  newton.step_load({.to = 3, .steps = 3}, [&](const LoadStep& step) {
    committed = maximum(bar.u);
    loads.push_back(step.load);
    whole.push_back(step.whole);
    EXPECT_NEAR(step.newton.residuals[0], step.load - (loads.size() > 1 ? loads.end()[-2] : 0),
                1e-8);
  });
  EXPECT_EQ(loads, (std::vector<double>{0.25, 0.5, 1, 2, 3}));
  EXPECT_EQ(whole, (std::vector<bool>{false, false, true, true, true}));
}

// Beyond a strain of 1 the bar has no stiffness, so there the linear solve fails.
TEST(LoadSteps, EndAtTheLimitLoadWithTheLastCommittedState) {
  Bar bar([](double e) { return e < 1 ? std::pair(e, 1.0) : std::pair(1.0, 0.0); });
  double last = 0;
  const auto commit = [&](const LoadStep& step) { last = step.load; };
  expect_error<SolverError>([&] { bar.newton().step_load({.to = 2.1, .steps = 3}, commit); },
                            {"beyond 0.99", "limit load"});
  EXPECT_NEAR(last, 1, 2e-3 * 0.7);
  EXPECT_LT(bar.distance_from(last), 1e-9);
  EXPECT_EQ(bar.constraints.time(), last);
}

TEST(Newton, RefusesBadInput) {
  Bar bar(cubic);
  const double nan = std::nan("");
  expect_error<InputError>([&] { bar.newton({.rtol = 1}); }, {"rtol is 1"});
  expect_error<InputError>([&] { bar.newton({.atol = nan}); }, {"atol"});
  expect_error<InputError>([&] { bar.newton({.max_iterations = 0}); }, {"max_iterations"});
  expect_error<InputError>([&] { bar.newton().solve(nan); }, {"load"});
  expect_error<InputError>([&] { bar.newton().step_load({.to = nan}); }, {"finite"});
  expect_error<InputError>([&] { bar.newton().step_load({.steps = 0}); }, {"steps is 0"});
  expect_error<InputError>([&] { bar.newton().step_load({.smallest = 0}); }, {"smallest"});
  expect_error<InputError>([&] { Newton(bar.constraints, bar.K, bar.u, {}); }, {"assembles"});
  bar.u = Rod(3).constant(0);
  expect_error<InputError>([&] { bar.newton(); }, {"K and u"});
}

}  // namespace
}  // namespace cementite::test
