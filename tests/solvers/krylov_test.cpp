// Each Krylov method against dense solves, and each way in which a solve can stop.

#include <fcntl.h>
#include <unistd.h>

#include <Eigen/LU>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "solvers/systems.hpp"

namespace cementite::test {
namespace {

template <class T>
Vector<T> dense_solution(const Entries& entries, const Vector<T>& f) {
  Eigen::MatrixXd A = Eigen::MatrixXd::Zero(f.size(), f.size());
  for (const auto& [at, value] : entries) A(at.first, at.second) = static_cast<T>(value);
  Eigen::VectorXd b(f.size());
  std::ranges::copy(f.to_host(), b.data());
  const Eigen::VectorXd x = A.partialPivLu().solve(b);
  return {f.map(), std::vector<T>(x.begin(), x.end())};
}

enum class Kind { definite, indefinite, unsymmetric };

// Its diagonal outweighs the rest, so that it is far from singular whatever the signs.
Entries random_system(Kind kind, Index n, std::mt19937& random) {
  std::uniform_real_distribution<double> draw(-1, 1);
  Entries entries;
  std::vector<double> weight(n, 0.5);
  for (Index k = 0; k < 3 * n; ++k) {
    const auto i = static_cast<Index>(random() % n), j = static_cast<Index>(random() % n);
    const double value = draw(random);
    entries[{i, j}] += value;
    entries[{j, i}] += kind == Kind::unsymmetric ? draw(random) : value;
    weight[i] += 1;
    weight[j] += 1;
  }
  for (Index i = 0; i < n; ++i) {
    entries[{i, i}] += kind == Kind::indefinite && i % 3 == 0 ? -weight[i] : weight[i];
  }
  return entries;
}

template <class T>
class Krylov : public testing::Test {};
using Scalars = testing::Types<float, double>;
TYPED_TEST_SUITE(Krylov, Scalars);

TYPED_TEST(Krylov, AgreesWithDenseSolvesOfRandomSystems) {
  using T = TypeParam;
  const double rtol = sizeof(T) == 4 ? 1e-5 : 1e-11;
  std::mt19937 random(11);
  for (int trial = 0; trial < 36; ++trial) {
    const auto kind = static_cast<Kind>(trial % 3);
    const int block = 1 + trial / 3 % 3;
    const Index n = block * (1 + static_cast<Index>(random() % 40));
    const Entries entries = random_system(kind, n, random);
    const auto K = make_matrix<T>(n, entries, block);
    const Vector<T> f = random_load(K, trial);
    const Vector<T> exact = dense_solution(entries, f);
    for (const Solver solver : krylov_methods) {
      if (kind == Kind::unsymmetric && needs_symmetry(solver)) continue;
      if (kind == Kind::indefinite && solver == Solver::cg) continue;
      SCOPED_TRACE(detail::text("trial ", trial, ", ", name(solver)));
      const auto preconditioner = trial % 2 == 0 ? Preconditioning::jacobi : Preconditioning::none;
      Vector<T> u = random_load(K, 99);
      const SolveResult result =
          solve(K, f, u, {.solver = solver, .rtol = rtol, .preconditioner = preconditioner});
      EXPECT_EQ(result.stop, Stop::tolerance);
      EXPECT_LE(result.residual, rtol);
      EXPECT_NEAR(result.residual, relative_distance(times(K, u), f), rtol / 50);
      EXPECT_LT(relative_distance(u, exact), 30 * rtol);
    }
  }
}

// The user's preconditioner works in physical units, as multigrid does.
TYPED_TEST(Krylov, UnitsDoNotMatter) {
  using T = TypeParam;
  const double large = sizeof(T) == 4 ? 1e25 : 1e200;
  const double rtol = sizeof(T) == 4 ? 1e-4 : 1e-9;
  for (const Solver solver : krylov_methods) {
    for (const auto& [K_unit, f_unit] :
         {std::pair{large, large}, {1 / large, 1 / large}, {large, 1.0}, {1.0, 1 / large}}) {
      SCOPED_TRACE(detail::text(name(solver), ", K ", K_unit, ", f ", f_unit));
      const auto K = make_matrix<T>(9, chain(9, 1, K_unit));
      std::vector<T> exact(9);
      for (int i = 0; i < 9; ++i)
        exact[i] = static_cast<T>((i + 1) * (9 - i) * f_unit / K_unit / 2);
      LinearSolver<T> linear(K, {.solver = solver, .rtol = rtol});
      for (int round = 0; round < 2; ++round) {
        Vector<T> u(K.map());
        EXPECT_LE(linear.solve(filled(K, f_unit), u).iterations, 7);
        EXPECT_LT(relative_distance(u, Vector<T>(K.map(), exact)), rtol);
        linear.set_preconditioner(std::make_shared<Custom<T>>(
            [unit = K_unit](const Vector<T>& r, Vector<T>& z) { axpby(1 / unit, r, 0, z); }));
      }
    }
  }
}

TYPED_TEST(Krylov, SettlesForRoundingUnlessRtolIsGiven) {
  using T = TypeParam;
  const Index n = sizeof(T) == 4 ? 40 : 30;
  const auto K = make_matrix<T>(n, chain(n, sizeof(T) == 4 ? 0.3 : 1e-6, 0.7));
  // In double, K u is a difference of large terms, and so has few digits. It could be exactly 1.
  const Vector<T> f = filled(K, sizeof(T) == 4 ? 1 : 0.1);
  for (const Solver solver : krylov_methods) {
    SCOPED_TRACE(name(solver));
    const SolveResult result = result_of(K, f, {.solver = solver});
    EXPECT_EQ(result.stop, Stop::rounding);
    EXPECT_TRUE(result.converged);
    EXPECT_LT(result.iterations, 500);
    expect_failure(K, f, {.solver = solver, .rtol = 1e-20}, {"rounding allows no less"});
  }
}

TYPED_TEST(Krylov, NeverPassesASystemThatHasNoSolution) {
  using T = TypeParam;
  for (const Index n : {3, 10, 47, 200}) {
    const auto K = make_matrix<T>(n, disguised(body(n)));
    for (const Solver solver : krylov_methods) {
      SCOPED_TRACE(detail::text(name(solver), ", ", n, " rows"));
      expect_failure(K, random_load(K, 4), {.solver = solver}, {"singular"});
    }
  }
}

TEST(Krylov, ResolvesASoftPartBesideAStiffOne) {
  Entries entries = chain(30, 1);
  entries[{30, 30}] = 1e14;
  const auto K = make_matrix(31, entries);
  std::vector<double> load(31, 1);
  load[30] = 1e14;
  for (const Solver solver : krylov_methods) {
    const Vector<> u = solve(K, Vector<>(K.map(), load), {.solver = solver});
    EXPECT_NEAR(u.to_host()[0], 15, 1e-7) << name(solver);
  }
}

TEST(Krylov, AnExactPreconditionerTakesOneIteration) {
  const auto K = make_matrix(100, plate(10));
  LinearSolver<> inner(K, {.solver = Solver::direct});
  for (const Solver solver : krylov_methods) {
    const auto exact =
        std::make_shared<Custom<>>([&](const Vector<>& r, Vector<>& z) { inner.solve(r, z); });
    LinearSolver<> outer(K, {.solver = solver});
    outer.set_preconditioner(exact);
    Vector<> u(K.map());
    outer.solve(random_load(K, 2), u);  // the first also looks for null vectors
    u.fill(0);
    exact->applications = 0;
    EXPECT_EQ(outer.solve(random_load(K, 1), u).iterations, 1) << name(solver);
    const bool twice = solver == Solver::gmres || solver == Solver::minres;
    EXPECT_EQ(exact->applications, twice ? 2 : 1) << name(solver);
  }
}

TEST(Gmres, RestartsCostIterationsButNotTheAnswer) {
  const Entries entries = plate(14, 1.5);
  const auto K = make_matrix(196, entries);
  const Vector<> f = random_load(K, 2);
  int fewest = 0;
  for (const int restart : {200, 20, 1}) {
    Vector<> u(K.map());
    const int iterations = solve(K, f, u, {.solver = Solver::gmres, .restart = restart}).iterations;
    EXPECT_GT(iterations, fewest);
    EXPECT_LT(relative_distance(u, dense_solution(entries, f)), 1e-9);
    fewest = iterations;
  }
}

TEST(Gmres, TheFlexibleOneTakesAPreconditionerThatVaries) {
  const Entries entries = plate(14, 1.5);
  const auto K = make_matrix(196, entries);
  const Vector<> f = random_load(K, 3);
  LinearSolver<> inner(K, {.solver = Solver::bicgstab, .rtol = 0.1});
  LinearSolver<> outer(K, {.solver = Solver::fgmres});
  outer.set_preconditioner(std::make_shared<Custom<>>([&](const Vector<>& r, Vector<>& z) {
    z.fill(0);
    inner.solve(r, z);
  }));
  Vector<> u(K.map());
  EXPECT_LE(outer.solve(f, u).iterations, 10);
  EXPECT_LT(relative_distance(u, dense_solution(entries, f)), 1e-9);
}

// Solves once without throwing and once with, and expects the same message.
SolveResult expect_stop(Stop stop, const std::string& words, Index n, const Entries& entries,
                        SolverOptions options,
                        const std::shared_ptr<Preconditioner<>>& preconditioner = nullptr) {
  SCOPED_TRACE(detail::text(name(options.solver), ", ", name(stop)));
  const auto K = make_matrix(n, entries);
  const Vector<> f = random_load(K, 4);
  Vector<> u(K.map());
  const auto run = [&](bool throws) {
    options.throw_on_failure = throws;
    LinearSolver<> solver(K, options);
    solver.set_preconditioner(preconditioner);
    u.fill(0);
    return solver.solve(f, u);
  };
  SolveResult result = run(false);
  EXPECT_FALSE(result.converged);
  EXPECT_EQ(name(result.stop), name(stop));
  EXPECT_FALSE(result.method.empty());
  if (std::isfinite(result.residual)) {
    EXPECT_NEAR(result.residual, relative_distance(times(K, u), f), 1e-9 * result.residual);
  }
  expect_error<SolverError>([&] { run(true); }, {words, result.message});
  return result;
}

TEST(Stop, HasAReasonAndAMessageForEachFailure) {
  for (const Solver solver : krylov_methods) {
    for (const int limit : {0, 3}) {
      const SolveResult result =
          expect_stop(Stop::iteration_limit, "raise max_iterations", 100, plate(10),
                      {.solver = solver, .max_iterations = limit});
      EXPECT_EQ(result.iterations, limit);
    }
    expect_stop(Stop::rounding, "raise rtol", 100, plate(10), {.solver = solver, .rtol = 1e-20});
    expect_stop(Stop::singular, "no boundary condition", 9, body(9), {.solver = solver});
    expect_stop(Stop::not_finite, "K holds NaN", 1, {{{0, 0}, NAN}}, {.solver = solver});
    expect_stop(Stop::breakdown, "the preconditioner gave NaN", 100, plate(10), {.solver = solver},
                scaling_by(NAN));
    if (!needs_symmetry(solver)) continue;
    expect_stop(Stop::not_symmetric, "gmres", 100, plate(10, 1), {.solver = solver});
    expect_stop(Stop::indefinite, "the preconditioner is not positive definite", 100, plate(10),
                {.solver = solver}, scaling_by(-1));
  }
  Entries shifted = plate(10);
  for (Index i = 0; i < 100; ++i) shifted[{i, i}] -= 1;
  expect_stop(Stop::indefinite, "K is not positive definite", 100, shifted, {.solver = Solver::cg});
  expect_stop(Stop::singular, "K is singular", 50, disguised(body(50)), {.solver = Solver::direct});

  // K r is at right angles to r.
  const Entries turn{{{0, 1}, 1}, {{1, 0}, -1}};
  expect_stop(Stop::breakdown, "use the solver gmres", 2, turn, {.solver = Solver::bicgstab});
  expect_stop(Stop::stagnation, "raise restart", 2, turn, {.solver = Solver::gmres, .restart = 1});
}

TEST(Stop, AStrongPreconditionerIsGivenHundredsOfIterationsUnlessTheLimitIsSet) {
  const Index n = 3000;
  const auto K = make_matrix(n, chain(n, 1));
  Vector<> u(K.map());
  for (const std::optional<int> limit : {std::optional<int>(), std::optional(2 * n)}) {
    LinearSolver<> solver(
        K, {.solver = Solver::cg, .max_iterations = limit, .throw_on_failure = false});
    solver.set_preconditioner(scaling_by(1));
    std::vector<double> load(n);
    load[n / 2] = 1;
    const SolveResult result = solver.solve(Vector<>(K.map(), load), u);
    EXPECT_EQ(result.stop, limit ? Stop::tolerance : Stop::stagnation);
    EXPECT_EQ(result.iterations < 500, !limit);
  }
}

// What a solve writes while stderr is `writer`, read from `reader`. It closes both.
std::string shown(int reader, int writer, double progress_after,
                  std::optional<double> log_every = std::nullopt) {
  const auto K = make_matrix(100, plate(10));
  const int saved = dup(STDERR_FILENO);
  dup2(writer, STDERR_FILENO);
  (void)solve(K, filled(K, 1), {.progress_after = progress_after, .log_every = log_every});
  std::fputs("$", stderr);
  dup2(saved, STDERR_FILENO);
  std::string text;
  for (char c = 0; read(reader, &c, 1) == 1 && c != '$';) text += c;
  for (const int file : {saved, writer, reader}) close(file);
  return text;
}

TEST(Progress, ShowsOnATerminalOnlyAndLeavesItsLineClear) {
  for (const double after : {0.0, 1000.0}) {
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    if (terminal < 0 || grantpt(terminal) != 0 || unlockpt(terminal) != 0) {
      GTEST_SKIP() << "this system gives no pseudo-terminal";
    }
    const std::string text = shown(terminal, open(ptsname(terminal), O_RDWR | O_NOCTTY), after);
    EXPECT_EQ(text.starts_with("\rCG with Jacobi: iteration 1, residual "), after == 0) << text;
    EXPECT_EQ(text.ends_with("\r\033[K"), after == 0);
    EXPECT_EQ(text.empty(), after > 0);
  }
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  EXPECT_EQ(shown(ends[0], ends[1], 0), "");
}

TEST(Progress, GoesIntoALogAsWholeLinesIfAskedFor) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const std::string text = shown(ends[0], ends[1], 1000, 0);
  EXPECT_TRUE(text.starts_with("CG with Jacobi: iteration 1, residual ")) << text;
  EXPECT_TRUE(text.ends_with(" s\n"));
  EXPECT_EQ(text.find('\r'), std::string::npos);
}

}  // namespace
}  // namespace cementite::test
