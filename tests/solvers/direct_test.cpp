// The direct solver on systems that are large enough for MUMPS.

#include <cmath>
#include <cstdlib>

#include "solvers/systems.hpp"

namespace cementite::test {
namespace {

TEST(Mumps, SolvesEachKindRepeatablyAndFollowsTheValues) {
  if (!has_mumps()) GTEST_SKIP() << "no MUMPS";
  const std::vector<Entries> plates = large_plates();
  CsrMatrix<> K = large_matrix(plates[0]);
  const Vector<> exact = random_load(K, 1);
  LinearSolver<double> solver(K, {.solver = Solver::direct});
  for (std::size_t k = 0; k < plates.size(); ++k) {
    Kokkos::deep_copy(K.values(), large_matrix(plates[k]).values());
    Vector<> u(K.map());
    EXPECT_EQ(solver.solve(times(K, exact), u).method,
              k < 2 ? "sparse LDLT by MUMPS" : "sparse LU by MUMPS");
    EXPECT_LT(relative_distance(u, exact), 1e-9);
    EXPECT_TRUE(solve(K, times(K, exact), {.solver = Solver::direct}).to_host() == u.to_host());
  }
  EXPECT_EQ(std::getenv("OMPI_MCA_ess"), nullptr);  // it would break a child's mpirun
}

TEST(Mumps, TakesEquationsInAnyUnitsAndOrder) {
  if (!has_mumps()) GTEST_SKIP() << "no MUMPS";
  // Swapping distant rows leaves zeros on the diagonal, whose pivots outgrow the first workspace.
  Entries entries;
  for (const auto& [at, value] : plate(large_side, 1)) {
    const Index row = at.first % large_side == 0 ? n_large - large_side - at.first : at.first;
    entries[{row, at.second}] = value * std::pow(10.0, at.first % 7 - 3);
  }
  const CsrMatrix<> K = large_matrix(entries);
  const Vector<> exact = random_load(K, 1);
  EXPECT_LT(relative_distance(solve(K, times(K, exact)), exact), 1e-9);
}

TEST(Mumps, RefusesASingularMatrixUnlessItsNullSpaceIsDeclared) {
  if (!has_mumps()) GTEST_SKIP() << "no MUMPS";
  const CsrMatrix<> K = large_matrix(disguised(free_plate(large_side)));
  const Vector<> f = times(K, random_load(K, 1));
  expect_failure(K, f, {.solver = Solver::direct}, {"singular"});
  std::vector<double> signs(n_large);
  for (Index i = 0; i < n_large; ++i) signs[i] = i % 2 == 0 ? 1 : -1;
  const Vector<> null(K.map(), signs);
  Vector<> exact = random_load(K, 1), u(K.map());
  axpby(-dot(null, exact) / n_large, null, 1, exact);
  LinearSolver<double> solver(K, {.solver = Solver::direct});
  solver.set_null_space({null});
  solver.solve(f, u);
  EXPECT_LT(relative_distance(u, exact), 1e-8);
}

}  // namespace
}  // namespace cementite::test
