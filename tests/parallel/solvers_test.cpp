// Solves on a matrix that is split over the ranks, against the same solves on one.

#include <cstdlib>

#include "parallel/ranks.hpp"
#include "solvers/systems.hpp"

namespace cementite::test {
namespace {

void expect_as_on_one_rank(const CsrMatrix<>& whole, const SolverOptions& options) {
  SCOPED_TRACE(name(options.solver));
  const Vector<> f = random_load(whole, 1);
  Vector<> expected(whole.map());
  const int iterations = solve(whole, f, expected, options).iterations;
  for (const int empty : {-1, 0, n_ranks() - 1}) {
    const CsrMatrix<> K = split_matrix(whole, empty);
    Vector<> u(K.map());
    const SolveResult result = solve(K, split_vector(f, K.map()), u, options);
    EXPECT_NEAR(result.iterations, iterations, std::max(2.0, 0.25 * iterations));
    EXPECT_LT(relative_distance(u, split_vector(expected, K.map())), 1e-7);
  }
}

TEST(SplitSolve, EachKrylovMethod) {
  for (const Solver solver : krylov_methods) {
    const Entries entries = plate(12, needs_symmetry(solver) ? 0 : 1);
    expect_as_on_one_rank(make_matrix(144, entries, 2), {.solver = solver, .restart = 20});
    expect_as_on_one_rank(
        make_matrix(60, body(60)),
        {.solver = solver, .null_space = NullSpace::constants, .project_load = true});
  }
}

TEST(SplitSolve, CgWithMultigrid) {
  const auto whole = make_matrix(6400, plate(80));
  EXPECT_TRUE(holds(result_of(whole, filled(whole, 1), {}).method, "CG with AMG"));
  expect_as_on_one_rank(whole, {});
}

TEST(SplitSolve, APartThatIsHeldThroughAnotherRankIsNotFloating) {
  Entries entries = chain(30, 0);
  entries[{0, 0}] += 1;
  expect_as_on_one_rank(make_matrix(30, entries), {});

  // The last row fixes its dof, and so reads nothing from the rank that reads it.
  entries = chain(30, 0);
  add_spring(entries, 0, 29, 1);
  entries[{28, 28}] -= 1;
  entries[{28, 29}] = entries[{29, 28}] = entries[{29, 0}] = 0;
  expect_as_on_one_rank(make_matrix(30, entries), {.solver = Solver::gmres});
}

TEST(SplitSolve, AllRanksFailTogether) {
  const auto refused = [](const Entries& entries, const std::string& words) {
    for (const int empty : {-1, 0}) {
      const CsrMatrix<> K = split_matrix(make_matrix(30, entries), empty);
      expect_failure(K, filled(K, 1), {.solver = Solver::cg}, {words});
    }
  };
  refused(body(30), "no boundary condition fixes the solution:");
  Entries entries = chain(27, 1);
  add_spring(entries, 27, 28, 1);
  add_spring(entries, 28, 29, 1);
  refused(entries, "(3 of 30 dofs, the first being 27)");
  entries = chain(30, 1);
  entries[{29, 28}] = -0.5;
  refused(entries, "not symmetric");
  entries[{29, 29}] = -1;
  refused(entries, "not positive in row 29");
  entries[{28, 29}] = NAN;
  refused(entries, "K holds NaN or infinity in row 28");
}

TEST(SplitSolve, ASmallSystemIsFactorised) {
  const CsrMatrix<> K = split_matrix(make_matrix(36, plate(6, 1)), 0);
  const SolveResult result = result_of(K, filled(K, 1), {});
  EXPECT_EQ(result.method, "sparse LU");
  EXPECT_LT(result.residual, 1e-14);
}

TEST(SplitSolve, MumpsOnOneRankAndOnAll) {
  if (!has_mumps()) GTEST_SKIP() << "no MUMPS";
  int empty = -1;
  for (const Entries& entries : large_plates()) {
    const auto whole = large_matrix(entries);
    const CsrMatrix<> K = split_matrix(whole, empty++);
    const Vector<> exact = split_vector(random_load(whole, 1), K.map());
    for (const bool distributed : {true, false}) {
      setenv("CEMENTITE_DISTRIBUTED_FACTORS", distributed ? "1" : "0", 1);
      Vector<> u(K.map());
      const SolveResult result = solve(K, times(K, exact), u, {.solver = Solver::direct});
      EXPECT_TRUE(holds(result.method, "by MUMPS")) << result.method;
      EXPECT_EQ(holds(result.method, "ranks"), distributed && n_ranks() > 1) << result.method;
      EXPECT_LT(relative_distance(u, exact), 1e-9) << result.method;
    }
  }
}

TEST(SplitSolve, DistributedFactorsOfASingularMatrix) {
  if (!has_mumps()) GTEST_SKIP() << "no MUMPS";
  setenv("CEMENTITE_DISTRIBUTED_FACTORS", "1", 1);
  const auto whole = large_matrix(free_plate(large_side));
  const CsrMatrix<> K = split_matrix(whole);
  const Vector<> x = split_vector(random_load(whole, 1), K.map());
  LinearSolver<double> solver(K, {.solver = Solver::direct});
  solver.set_null_space({filled(K, 1)});
  Vector<> u(K.map());
  solver.solve(times(K, x), u);
  EXPECT_LT(relative_distance(times(K, u), times(K, x)), 1e-10);
  const CsrMatrix<> hidden = split_matrix(large_matrix(disguised(free_plate(large_side))));
  expect_failure(hidden, filled(hidden, 1), {.solver = Solver::direct}, {"singular"});
  unsetenv("CEMENTITE_DISTRIBUTED_FACTORS");
}

}  // namespace
}  // namespace cementite::test
