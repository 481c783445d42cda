// What a solver keeps between solves, and null spaces of matrices made by hand.

#include <cmath>

#include "solvers/systems.hpp"

namespace cementite::test {
namespace {

constexpr Solver built_in[] = {Solver::cg,     Solver::minres,   Solver::gmres,
                               Solver::fgmres, Solver::bicgstab, Solver::direct};

struct Counted final : LinearOperator<> {
  explicit Counted(const CsrMatrix<>& matrix) : K(matrix) {}

  [[nodiscard]] const std::shared_ptr<const IndexMap>& map() const override { return K.map(); }
  void apply(const Vector<>& x, Vector<>& y) const override {
    ++products;
    K.apply(x, y);
  }
  [[nodiscard]] Vector<> diagonal() const override { return K.diagonal(); }

  const CsrMatrix<>& K;
  mutable int products = 0;
};

TEST(LinearSolver, ChecksKOnceAndUpdatesThePreconditionerWhenItIsNeeded) {
  const auto K = make_matrix(100, plate(10));
  const Counted counted(K);
  const auto preconditioner = scaling_by(0.25);
  LinearSolver<> solver(counted);
  solver.set_preconditioner(preconditioner);
  const auto extra_products = [&] {
    Vector<> u(K.map());
    counted.products = 0;
    const SolveResult result = solver.solve(random_load(K, 1), u);
    EXPECT_EQ(result.method, "CG with a preconditioner of your own");
    EXPECT_GT(result.solve_seconds, 0);
    return counted.products - result.iterations;
  };
  const int with_checks = extra_products();
  EXPECT_EQ(extra_products(), 2);  // one to see that K is the same, and one for the true residual
  solver.update();
  solver.update();
  EXPECT_EQ(preconditioner->updates, 0);
  EXPECT_EQ(extra_products(), with_checks);
  EXPECT_EQ(extra_products(), 2);
  EXPECT_EQ(preconditioner->updates, 1);
}

// From one step to the next K changes its zeros, its symmetry and whether it is singular.
TEST(LinearSolver, FollowsNewValues) {
  Entries sparser = plate(8);
  sparser[{0, 1}] = sparser[{1, 0}] = 0;
  Entries singular = plate(8, 1);
  for (auto& [at, value] : singular) value *= at.first == 5 ? 0 : 1;
  const Entries steps[] = {plate(8), sparser,     plate(8, 2), plate(8, 1),
                           singular, plate(8, 1), plate(8)};
  for (const Solver kind : {Solver::automatic, Solver::gmres, Solver::direct}) {
    auto K = make_matrix(64, steps[0]);
    LinearSolver<> solver(K, {.solver = kind, .throw_on_failure = false});
    const Vector<> exact = random_load(K, 2);
    Vector<> u(K.map());
    for (const Entries& entries : steps) {
      Kokkos::deep_copy(K.values(), make_matrix(64, entries).values());
      if (entries == singular) {
        EXPECT_FALSE(solver.solve(filled(K, 1), u).converged);
        continue;
      }
      u.fill(0);
      EXPECT_TRUE(solver.solve(times(K, exact), u).converged);
      EXPECT_LT(relative_distance(u, exact), 1e-8);
    }
  }
}

template <class T>
class NullSpaces : public testing::Test {};
using Scalars = testing::Types<float, double>;
TYPED_TEST_SUITE(NullSpaces, Scalars);

// Two bodies that share no spring, on the even rows and on the odd ones.
Entries two_bodies(Index n) {
  Entries entries;
  for (const auto& [at, value] : body(n / 2)) {
    for (const int c : {0, 1}) entries[{2 * at.first + c, 2 * at.second + c}] = (1 + c) * value;
  }
  return entries;
}

// With a mean of zero on either body.
template <class T>
Vector<T> centred(const LinearOperator<T>& K) {
  std::vector<T> values = random_values<T>(K.map()->n_owned(), 3);
  double means[2] = {};
  for (std::size_t i = 0; i < values.size(); ++i) means[i % 2] += 2.0 * values[i] / values.size();
  for (std::size_t i = 0; i < values.size(); ++i) values[i] -= static_cast<T>(means[i % 2]);
  return {K.map(), values};
}

TYPED_TEST(NullSpaces, EverySolverReturnsTheSolutionOrthogonalToThem) {
  using T = TypeParam;
  const double tolerance = sizeof(T) == 4 ? 1e-4 : 1e-8;
  const auto K = make_matrix<T>(120, two_bodies(120), 2);
  const Vector<T> exact = centred(K);
  std::vector<T> even(120);
  for (int i = 0; i < 120; i += 2) even[i] = 7;
  for (const Solver solver : built_in) {
    SCOPED_TRACE(name(solver));
    Vector<T> f = times(K, exact);
    Vector<T> u = exact;
    axpby(5, filled(K, 1), 0.9, u);  // a good guess, but for its part along the null space
    solve(K, f, u, {.solver = solver, .null_space = NullSpace::constants});
    EXPECT_LT(relative_distance(u, exact), tolerance);

    LinearSolver<T> given(K, {.solver = solver, .project_load = true});
    given.set_null_space({filled(K, 1), filled(K, -2), Vector<T>(K.map(), even)});
    axpby(3, filled(K, 1), 1, f);
    u.fill(0);
    given.solve(f, u);
    EXPECT_LT(relative_distance(u, exact), tolerance);
    given.solve(filled(K, 1), u);
    EXPECT_EQ(norm(u), 0);
  }
}

TEST(NullSpace, ALoadWithNoSolutionIsRefusedWithItsImbalance) {
  const auto K = make_matrix(4, chain(4, 0));
  const Vector<> f(K.map(), std::vector<double>{1, 0, 0, 0});
  for (const Solver solver : built_in) {
    expect_failure(K, f, {.solver = solver, .null_space = NullSpace::constants},
                   {"f has no solution", "0.5 of its norm", "project_load"});
  }
}

TEST(NullSpace, AWrongDeclarationIsRefused) {
  const auto held = make_matrix(50, chain(50, 1e-4));
  const auto refused = [&](const SolverOptions& options, const std::string& words) {
    expect_error<InputError>([&] { (void)solve(held, filled(held, 0), options); }, {words});
  };
  refused({.null_space = NullSpace::constants}, "K does not annihilate vector 0");
  refused({.null_space = NullSpace::rigid_body}, "set_null_space");
  refused({.null_space_field = "p"}, "null_space is none");

  const auto K = make_matrix(40, two_bodies(40));
  LinearSolver<> solver(K);
  Vector<> u(K.map());
  expect_error<InputError>([&] { solver.set_null_space({filled(held, 1)}); }, {"index maps"});
  for (const auto& [value, words] : {std::pair{0.0, "is zero"}, {NAN, "holds NaN"}}) {
    solver.set_null_space({filled(K, 1), filled(K, value)});
    expect_error<InputError>([&] { solver.solve(filled(K, 0), u); }, {"vector 1", words});
  }
  solver.set_null_space({filled(K, 1)});
  expect_error<SolverError>([&] { solver.solve(filled(K, 0), u); }, {"2 disconnected bodies"});
}

// With a flow, the loads that have a solution are not those that add up to zero.
TEST(NullSpace, OfAMatrixWhoseTransposeHasAnother) {
  Entries entries = chain(20, 0);
  for (Index i = 1; i < 20; ++i) {
    entries[{i, i}] += 0.2;
    entries[{i, i - 1}] -= 0.2;
  }
  const auto K = make_matrix(20, entries);
  const Vector<> exact = centred(K);
  for (const Solver solver : {Solver::gmres, Solver::bicgstab, Solver::direct}) {
    SolverOptions options{.solver = solver, .null_space = NullSpace::constants};
    EXPECT_LT(relative_distance(solve(K, times(K, exact), options), exact), 1e-7);
    expect_failure(K, exact, options, {"singular"});
    options.project_load = true;
    expect_error<InputError>([&] { (void)solve(K, exact, options); }, {"transpose"});
  }
}

}  // namespace
}  // namespace cementite::test
