#include "cementite/fem/solvers/solve.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "solvers/systems.hpp"

namespace cementite::test {
namespace {

constexpr Solver both[] = {Solver::cg, Solver::direct};

template <class T>
class Solve : public testing::Test {};
using Scalars = testing::Types<float, double>;
TYPED_TEST_SUITE(Solve, Scalars);

TYPED_TEST(Solve, RecoversAKnownSolutionInEveryLayout) {
  using T = TypeParam;
  const Index n = 300;
  Entries entries = body(n);
  for (Index i = 0; i < n; i += 10) entries[{i, i}] += 5;
  const auto exact = random_values(n, 1);
  std::vector<T> load(n);
  for (const auto& [at, value] : entries)
    load[at.first] += static_cast<T>(value * exact[at.second]);
  for (const auto& [block, wide] : {std::pair{1, false}, {1, true}, {3, false}}) {
    const auto K = make_matrix<T>(n, entries, block, wide);
    const Vector<T> f(K.map(), load);
    for (const Solver solver : both) {
      Vector<T> u(K.map());
      const SolveResult result = solve(K, f, u, {.solver = solver});
      EXPECT_EQ(result.solver, solver);
      EXPECT_EQ(result.iterations > 0, solver == Solver::cg);
      expect_near(u, exact, sizeof(T) == 4 ? 1e-4 : 1e-8);
    }
    EXPECT_EQ(solve(Opaque(K), f).to_host(), solve(K, f).to_host());  // bit for bit
  }
}

TYPED_TEST(Solve, FindsEachFloatingBody) {
  using T = TypeParam;
  std::mt19937 random(7);
  for (int trial = 0; trial < 10; ++trial) {
    std::vector<Index> nodes(600);
    std::iota(nodes.begin(), nodes.end(), 0);
    std::shuffle(nodes.begin(), nodes.end(), random);
    const int size = 2 + static_cast<int>(random() % 590);
    Entries entries;
    add_body(entries, {nodes.begin(), nodes.begin() + size}, random);
    add_body(entries, {nodes.begin() + size, nodes.end()}, random);
    add_spring(entries, nodes.front(), nodes.back(), 0);  // stored zeros join nothing
    entries[{nodes.back(), nodes.back()}] += 1;
    const auto K = make_matrix<T>(600, entries, 1 + trial % 3);
    const Index first = *std::min_element(nodes.begin(), nodes.begin() + size);
    expect_failure(K, filled(K, trial % 2), {.solver = both[trial / 5]},
                   {"no boundary condition fixes", "add a Dirichlet or convection condition",
                    detail::text("(", size, " of 600 dofs, the first being ", first, ")")});
    for (const Index tied : {nodes.front(), nodes.back()}) entries[{tied, tied}] += 100;
    const auto held = make_matrix<T>(600, entries);
    EXPECT_NO_THROW((void)solve(held, filled(held, 1)));
  }
}

TYPED_TEST(Solve, RefusesAFloatingSystemWhateverItsLoad) {
  using T = TypeParam;
  const auto K = make_matrix<T>(100, body(100));
  std::vector<T> balanced(100);
  balanced.front() = 1;
  balanced.back() = -1;
  for (const auto& f : {filled(K, 0), filled(K, 1), Vector<T>(K.map(), balanced)}) {
    const std::vector<std::string> message{"no boundary condition fixes the solution:",
                                           "declare the null space"};
    for (const Solver solver : both) expect_failure(K, f, {.solver = solver}, message);
    expect_failure(Opaque(K), f, {}, message);
  }
}

TYPED_TEST(Solve, AcceptsAWeakTieToTheGroundIfItLeavesThreeDigits) {
  using T = TypeParam;
  for (const double last_places : {100, 1500}) {
    Entries entries = body(1000);
    const double weak = last_places * std::numeric_limits<T>::epsilon();
    std::vector<T> load(1000);
    for (Index i = 0; i < 1000; ++i) {
      load[i] = static_cast<T>(3 * weak * entries[{i, i}]);
      entries[{i, i}] *= 1 + weak;
    }
    const auto K = make_matrix<T>(1000, entries);
    const Vector<T> f(K.map(), load);
    for (const Solver solver : both) {
      if (last_places < 1000) {
        expect_failure(K, f, {.solver = solver}, {"ill-conditioned", "precision"});
      } else {
        expect_near(solve(K, f, {.solver = solver}), std::vector(1000, 3.0), 3e-3);
      }
    }
  }
}

TYPED_TEST(Solve, NoticesOtherSingularMatrices) {
  using T = TypeParam;
  const auto K = make_matrix<T>(200, disguised(body(200)));
  const Vector<T> f(K.map(), random_values<T>(200, 4));
  for (const Solver solver : {Solver::automatic, Solver::cg, Solver::direct}) {
    expect_failure(K, f, {.solver = solver}, {"K is singular"});
  }
}

TYPED_TEST(Solve, ZeroLoadAndTinySystems) {
  using T = TypeParam;
  for (const Solver solver : both) {
    const auto K = make_matrix<T>(5, chain(5, 1));
    auto u = filled(K, 3);
    EXPECT_EQ(solve(K, filled(K, 0), u, {.solver = solver}).residual, 0);
    EXPECT_EQ(norm(u), 0);
    const auto one = make_matrix<T>(1, {{{0, 0}, 4}});
    EXPECT_EQ(sum(solve(one, filled(one, 2), {.solver = solver})), 0.5);
    const auto none = make_matrix<T>(0, {});
    EXPECT_EQ(solve(none, filled(none, 0), {.solver = solver}).size(), 0);
  }
}

TYPED_TEST(Solve, UnitsDoNotMatter) {
  using T = TypeParam;
  const double large = sizeof(T) == 4 ? 1e25 : 1e200;
  for (const double unit : {large, 1 / large}) {
    const auto K = make_matrix<T>(3, chain(3, 1, unit));
    for (const Solver solver : both) {
      expect_near(solve(K, filled(K, unit), {.solver = solver}), {1.5, 2, 1.5}, 1e-5);
    }
  }
}

TYPED_TEST(Solve, AnUnreachableToleranceFailsSoonOnlyIfAskedFor) {
  using T = TypeParam;
  const auto K = make_matrix<T>(100, chain(100, 1, 0.3));
  const Vector<T> f(K.map(), random_values<T>(100, 5));
  Vector<T> u(K.map());
  EXPECT_LT(solve(K, f, u).iterations, 400);
  for (const Solver solver : both) {
    expect_failure(K, f, {.solver = solver, .rtol = 1e-25, .max_iterations = 500},
                   {"1e-25 was asked", "rounding allows no less"});
  }
}

TEST(Cg, SolvesALongIllConditionedChain) {
  const Index n = 10'000;
  const auto K = make_matrix(n, chain(n, 1, 0.7));
  std::vector<double> exact(n);
  for (Index i = 0; i < n; ++i) exact[i] = (i + 1.0) * (n - i) / 2 / 0.7;
  Vector<> u(K.map());
  const SolveResult result = solve(K, filled(K, 1), u);
  EXPECT_GT(result.residual, 1e-10);  // beyond reach, and accepted all the same
  EXPECT_LT(result.iterations, n);
  expect_near(u, exact, 1e-8 * exact[n / 2]);
}

TEST(Cg, ResolvesASoftPartBesideAStiffOne) {
  Entries entries = chain(50, 1);
  entries[{50, 50}] = 1e14;
  const auto K = make_matrix(51, entries);
  std::vector<double> load(51, 1);
  load[50] = 1e14;
  EXPECT_NEAR(solve(K, Vector<>(K.map(), load)).to_host()[0], 25, 1e-7);
}

TEST(Cg, ReportsTheTrueResidualAndUsesAGoodGuess) {
  Entries entries = body(500);
  entries[{0, 0}] += 10;
  const auto K = make_matrix(500, entries);
  const Vector<> f(K.map(), random_values(500, 6));
  auto u = filled(K, std::numeric_limits<double>::quiet_NaN());
  const SolveResult loose = solve(K, f, u, {.rtol = 1e-3});
  Vector<> r(K.map());
  K.apply(u, r);
  axpby(1, f, -1, r);
  EXPECT_NEAR(loose.residual, norm(r) / norm(f), 1e-12);
  EXPECT_LE(loose.residual, 1e-3);
  EXPECT_GT(loose.residual, 1e-5);
  EXPECT_EQ(solve(K, f, u, {.rtol = 1e-3}).iterations, 0);
}

TEST(Cg, SaysWhenItRunsOutOfIterations) {
  const auto K = make_matrix(100, chain(100, 1));
  expect_failure(K, filled(K, 1), {.max_iterations = 3},
                 {"did not converge", "after 3 iterations", "residual", "max_iterations"});
}

TEST(Automatic, FallsBackWhereCgDoesNotSuit) {
  const std::pair<const char*, Entries> cases[] = {
      {"not symmetric", {{{0, 0}, 2}, {{0, 1}, 1}, {{1, 1}, 3}}},
      {"not positive in row 1", {{{0, 0}, 2}, {{0, 1}, 1}, {{1, 0}, 1}}},
      {"not positive definite", {{{0, 0}, 1}, {{0, 1}, 3}, {{1, 0}, 3}, {{1, 1}, 1}}}};
  const std::vector<double> exact{1, -2};
  for (const auto& [message, entries] : cases) {
    const auto K = make_matrix(2, entries);
    Vector<> f(K.map());
    Vector<> u(K.map());
    K.apply(Vector<>(K.map(), exact), f);
    EXPECT_EQ(solve(K, f, u).solver, Solver::direct);
    expect_near(u, exact, 1e-14);
    expect_failure(K, f, {.solver = Solver::cg}, {message, "direct solver"});
    u.fill(0);
    EXPECT_EQ(solve(Opaque(K), f, u).solver,
              holds(message, "symmetric") ? Solver::gmres : Solver::minres);
    expect_near(u, exact, 1e-14);
  }
}

TEST(Input, NanIsRefusedWithItsRow) {
  for (const double bad : {std::nan(""), std::numeric_limits<double>::infinity()}) {
    Entries entries = chain(4, 1);
    const auto good = make_matrix(4, entries);
    const Vector<> f(good.map(), std::vector<double>{0, 0, 0, bad});
    entries[{2, 1}] = bad;
    const auto K = make_matrix(4, entries);
    for (const Solver solver : both) {
      expect_failure(K, filled(K, 0), {.solver = solver}, {"K holds NaN or infinity in row 2"});
      expect_failure(good, f, {.solver = solver}, {"f holds NaN or infinity in row 3"});
    }
    expect_failure(Opaque(K), filled(K, 1), {}, {"K holds NaN or infinity in row 2"});
  }
}

TEST(Input, ASolutionBeyondFloatIsRefused) {
  const auto K = make_matrix<float>(3, chain(3, 1, 1e-25));
  for (const Solver solver : both) {
    expect_failure(K, filled(K, 1e25), {.solver = solver}, {"overflowed"});
  }
}

TEST(Input, BadArgumentsAreRefused) {
  const auto K = make_matrix(4, chain(4, 1));
  auto f = filled(K, 1);
  Vector<> u(K.map());
  expect_error<InputError>([&] { solve(K, f, f); }, {"one vector"});
  expect_error<InputError>([&] { solve(K, Vector<>(make_map(5)), u); }, {"K and f"});
  expect_error<InputError>([&] { solve(K, f, u, {.rtol = -1}); }, {"rtol is -1"});
  expect_error<InputError>([&] { solve(K, f, u, {.max_iterations = -2}); }, {"is -2"});
  expect_error<InputError>([&] { solve(K, f, u, {.restart = 0}); }, {"restart is 0"});
  expect_error<InputError>(
      [&] {
        solve(K, f, u, {.petsc_options = {"-pc_type", "lu"}});
      },
      {"'-pc_type'", "use the solver petsc"});
  expect_error<InputError>([&] { solve(Opaque(K), f, u, {.solver = Solver::direct}); },
                           {"CsrMatrix", "cg"});
  expect_error<InputError>([] { parse_solver("amg"); }, {"'amg'", "auto, cg or direct"});
  EXPECT_EQ(parse_solver("auto"), Solver::automatic);
  EXPECT_EQ(parse_solver("cg"), Solver::cg);
  EXPECT_EQ(name(Solver::direct), "direct");
}

}  // namespace
}  // namespace cementite::test
