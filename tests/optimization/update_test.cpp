// The design updates against plain bisection, exact optima and Svanberg's published problems.

#include <numeric>
#include <random>

#include "parts/parts.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

using Numbers = std::vector<double>;

Numbers random_numbers(std::mt19937& random, int count, double lower, double upper) {
  Numbers numbers(count);
  for (double& number : numbers) number = std::uniform_real_distribution(lower, upper)(random);
  return numbers;
}

Numbers bisect_plainly(const Numbers& x, const Numbers& gradient, const Numbers& weights,
                       double limit) {
  Numbers next(x.size());
  for (double lower = 0, upper = 1e9; (upper - lower) / (upper + lower) > 1e-3;) {
    const double middle = (lower + upper) / 2;
    double volume = 0;
    for (std::size_t k = 0; k < x.size(); ++k) {
      next[k] = std::clamp(x[k] * std::sqrt(-gradient[k] / (middle * weights[k])),
                           std::max(0.0, x[k] - 0.2), std::min(1.0, x[k] + 0.2));
      volume += weights[k] * next[k];
    }
    (volume > limit ? lower : upper) = middle;
  }
  return next;
}

Numbers local_values(const GridBase& grid, const Numbers& all) {
  Numbers values(grid.n_cells());
  for (Index cell = 0; cell < grid.n_cells(); ++cell) values[cell] = all[grid.global_cell(cell)];
  return values;
}

void expect_numbers(const Numbers& found, const Numbers& expected, double tolerance) {
  EXPECT_EQ(found.size(), expected.size());
  for (std::size_t k = 0; k < std::min(found.size(), expected.size()); ++k)
    EXPECT_NEAR(found[k], expected[k], tolerance) << k;
}

TEST(OptimalityCriteria, MatchPlainBisection) {
  on_one_and_three([](const Context& parts) {
    const auto grid = generate_grid<Quadrilateral>(parts, {10, 6});
    const auto on_cells = [&](const Numbers& all) {
      return CellData<double>(grid, local_values(grid, all));
    };
    std::mt19937 random(1);
    for (int trial = 0; trial < 20; ++trial) {
      Numbers x = random_numbers(random, 60, 0, 1), gradient = random_numbers(random, 60, -30, 0);
      const Numbers weights = random_numbers(random, 60, 0.5, 2);
      for (double& slope : gradient) slope = -std::exp(slope + 5 - 2 * trial);
      if (trial % 2 == 1) gradient[0] *= 1e40;  // spoils the first guess of the multiplier
      const double limit = std::inner_product(x.begin(), x.end(), weights.begin(), 0.0);
      const Numbers expected = bisect_plainly(x, gradient, weights, limit);
      CellData<double> design = on_cells(x);
      optimality_criteria(design, on_cells(gradient), {on_cells(weights), limit});
      expect_numbers(design.to_host(), local_values(grid, expected), 1e-14);
      EXPECT_NEAR(optimality_criteria(x, gradient, {weights, limit}).change, 0.2, 1e-14);
      expect_numbers(x, expected, 1e-14);
    }
  });
}

// The least Σ a_k² / x_k for a given Σ x_k has x in proportion to a.
TEST(OptimalityCriteria, FindTheOptimumInAnyUnits) {
  for (const double unit : {1e-60, 1.0, 1e60}) {
    Numbers x = {0.4, 0.4, 0.4, 0.7};
    const DesignBounds bounds{Numbers{0, 0, 0, 0.7}, Numbers{1, 1, 1, 0.7}, 1};
    const Numbers gradient = {-unit / 0.16, -4 * unit / 0.16, -9 * unit / 0.16, -unit};
    const DesignStep step = optimality_criteria(x, gradient, {1.0, 1.9, 1e-13}, bounds);
    expect_numbers(x, {0.2, 0.4, 0.6, 0.7}, 1e-12);
    EXPECT_NEAR(step.multipliers[0] / unit, 25, 1e-10);
  }
}

TEST(OptimalityCriteria, GoTowardsAVolumeOutOfReach) {
  Numbers x = {0.5, 0.5};
  EXPECT_FALSE(optimality_criteria(x, -1.0, {1.0, 0.1}).feasible);
  expect_numbers(x, {0.3, 0.3}, 1e-15);
  EXPECT_TRUE(optimality_criteria(x, Numbers{-1, 1}, {1.0, 2}).feasible);
  expect_numbers(x, {0.5, 0.1}, 1e-15);
}

TEST(DesignUpdates, RefuseBadInputAndKeepTheDesign) {
  Numbers x = {0.5, 0.5};
  const auto refused = [&](const std::function<void()>& update, const std::string& words) {
    expect_error<InputError>(update, {words});
    expect_numbers(x, {0.5, 0.5}, 0);
  };
  const CellData<double> cells(generate_grid<Line>(context(), {6}));
  refused([&] { optimality_criteria(x, Numbers{-1, std::nan("")}, {1.0, 1}); }, "not finite");
  refused([&] { optimality_criteria(x, Numbers{-1}, {1.0, 1}); }, "a list of 2");
  refused([&] { optimality_criteria(x, cells, {1.0, 1}); }, "does not match");
  refused([&] { optimality_criteria(x, -1.0, {0.0, 1}); }, "positive weights");
  refused([&] { optimality_criteria(x, -1.0, {1.0, 1}, {0.6, 1.0}); }, "outside");
  refused([&] { MovingAsymptotes({0.0, HUGE_VAL}).update(x, 1.0); }, "bounds");
  refused([&] { MovingAsymptotes({.move = 0}).update(x, 1.0); }, "move limit");
  refused([&] { MovingAsymptotes().update(x, 1.0, {{std::nan(""), 1.0}}); }, "constraint 0");
  MovingAsymptotes used;
  Numbers other = {0.5};
  used.update(other, 1.0);
  refused([&] { used.update(x, 1.0); }, "last update");
}

// Svanberg (1987), the cantilever of five segments. It starts where the constraint is far off.
TEST(MovingAsymptotes, SizeSvanbergsCantileverInAnyUnits) {
  const Numbers a = {61, 37, 19, 7, 1};
  for (const double unit : {1e-12, 1.0, 1e12}) {
    Numbers x(5, 1.5), gradient(5);
    MovingAsymptotes method({1.0, 10.0});
    DesignStep step{1};
    for (int count = 0; count < 200 && step.change > 1e-7; ++count) {
      double deflection = -1;
      for (int k = 0; k < 5; ++k) {
        deflection += a[k] / std::pow(x[k], 3);
        gradient[k] = -3 * a[k] / std::pow(x[k], 4) / unit;
      }
      step = method.update(x, 0.0624 * unit, {{deflection / unit, gradient}});
    }
    EXPECT_TRUE(step.feasible);
    expect_numbers(x, {6.016, 5.309, 4.494, 3.502, 2.153}, 1e-3);
    EXPECT_NEAR(step.multipliers[0] / (unit * unit), 1.340 / 3, 1e-3);
  }
}

// The point of two balls that is nearest to the origin, from Svanberg's notes on the method.
TEST(MovingAsymptotes, MeetTwoConstraints) {
  Numbers x = {4, 3, 2};
  const auto ball = [&](const Vec<3>& centre) {
    const Vec<3> r = Vec<3>{x[0], x[1], x[2]} - centre;
    return DesignConstraint{dot(r, r) - 9, Numbers{2 * r[0], 2 * r[1], 2 * r[2]}};
  };
  MovingAsymptotes method({0.0, 5.0});
  for (int count = 0; count < 60; ++count)
    method.update(x, ball({0, 0, 0}).gradient, {ball({5, 2, 1}), ball({3, 4, 3})});
  expect_numbers(x, {2.0175, 1.7800, 1.2375}, 1e-4);
}

// Makes a quadratic problem around a known optimum, with active, slack and repeated constraints.
TEST(MovingAsymptotes, FindTheOptimaOfRandomProblems) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 40; ++trial) {
    const int n = 12, m = trial % 8;
    const Numbers best = random_numbers(random, n, 0.1, 0.9);
    std::vector<Numbers> normals;
    Numbers target = best, x = random_numbers(random, n, 0, 1), gradient(n);
    for (int c = 0; c < m; ++c) {
      normals.push_back(c == 6 ? normals[0] : random_numbers(random, n, -1, 1));
      for (int k = 0; k < n && c % 2 == 0; ++k) target[k] += 0.3 * normals[c][k];
    }
    MovingAsymptotes method;
    for (int count = 0; count < 300; ++count) {
      std::vector<DesignConstraint> constraints;
      for (int c = 0; c < m; ++c) {
        constraints.push_back({c % 2 == 0 ? 0 : -0.2, normals[c]});
        for (int k = 0; k < n; ++k) constraints[c].value += normals[c][k] * (x[k] - best[k]);
      }
      for (int k = 0; k < n; ++k) gradient[k] = x[k] - target[k];
      if (method.update(x, gradient, constraints).change < 1e-7) break;
    }
    SCOPED_TRACE(trial);
    expect_numbers(x, best, 1e-4);
  }
}

TEST(MovingAsymptotes, ReportConstraintsThatCannotBeMet) {
  Numbers x = {0.5, 0.5};
  MovingAsymptotes method;
  for (int count = 0; count < 10; ++count)
    EXPECT_FALSE(method.update(x, -1.0, {{x[0] + x[1] + 1, 1.0}}).feasible);
  expect_numbers(x, {0, 0}, 1e-12);
}

// The least Σ k² / x_k for a given Σ x_k, where k counts the cells.
TEST(MovingAsymptotes, UpdateCellDataAndVectorsOnParts) {
  on_one_and_three([](const Context& parts) {
    const auto grid = generate_grid<Quadrilateral>(parts, {6, 4});
    const auto map = std::make_shared<const IndexMap>(parts, grid.n_owned_cells());
    const auto gradient = [&](Numbers x) {
      for (Index k = 0; k < std::ssize(x); ++k)
        x[k] = -std::pow((grid.global_cell(k) + 1) / x[k], 2);
      return x;
    };
    CellData<double> cells(grid, 0.5);
    Vector<double> vector(map);
    vector.fill(0.5);
    MovingAsymptotes for_cells({0.01, 1.0}), for_vector({0.01, 1.0});
    for (int count = 0; count < 60; ++count) {
      for_cells.update(cells, CellData<double>(grid, gradient(cells.to_host())),
                       {{sum(cells) - 10, 1.0}});
      for_vector.update(vector, Vector<double>(map, gradient(vector.to_host())),
                        {{sum(vector) - 10, 1.0}});
    }
    Numbers expected(grid.n_cells());
    for (Index k = 0; k < grid.n_cells(); ++k) expected[k] = (grid.global_cell(k) + 1) / 30.0;
    expect_numbers(cells.to_host(), expected, 1e-4);
    expected.resize(grid.n_owned_cells());
    expect_numbers(vector.to_host(), expected, 1e-4);
  });
}

}  // namespace
}  // namespace cementite::test
