#include <numbers>

#include "modes/laplace.hpp"

namespace cementite::test {
namespace {

using std::numbers::pi;

Modes modes_of(const Laplace& box, int count, const ModeOptions& options = {}) {
  const auto [K, M] = box.matrices();
  const Modes modes = lowest_modes(box.constraints, K, M, count, options);
  expect_orthonormal(modes.vectors, M);
  EXPECT_LT(largest_entry(project(modes.vectors, K) - diagonal_matrix(modes.eigenvalues)),
            1e-9 * std::max(1.0, modes.eigenvalues.back()));
  return modes;
}

// Those of n^3 trilinear cells are sums of three of a rod's, for the wave numbers of each axis.
void expect_exact(const Modes& modes, Index n, const std::array<std::vector<int>, 3>& waves) {
  const auto rod = [&](int k) {
    return 6.0 * n * n * (1 - std::cos(k * pi / n)) / (2 + std::cos(k * pi / n));
  };
  std::vector<double> all;
  for (const int a : waves[0]) {
    for (const int b : waves[1]) {
      for (const int c : waves[2]) all.push_back(rod(a) + rod(b) + rod(c));
    }
  }
  std::sort(all.begin(), all.end());
  for (std::size_t k = 0; k < modes.eigenvalues.size(); ++k) {
    EXPECT_NEAR(modes.eigenvalues[k], all.at(k), 1e-8 * std::max(all[k], 1.0)) << k;
  }
}

const std::vector<int> held{1, 2, 3, 4};
const std::vector<int> loose{0, 1, 2, 3};

TEST(Modes, OfABoxConvergeAtTheOptimalRate) {
  if (under_mpirun()) GTEST_SKIP() << "it is for one part";
  const double squares[] = {3, 6, 6, 6, 9, 9, 9, 11, 11, 11, 12};
  for (const auto& [order, n] : {std::pair(1, 8), {2, 5}}) {
    const Modes coarse = modes_of(Laplace(context(), n, order).hold_all_sides(), 11);
    const Modes fine = modes_of(Laplace(context(), 2 * n, order).hold_all_sides(), 11,
                                {.linear = {.preconditioner = Preconditioning::amg}});
    EXPECT_NE(fine.method.find("AMG"), std::string::npos);
    EXPECT_LT(fine.iterations, 45);
    for (int k = 0; k < 11; ++k) {
      const double exact = squares[k] * pi * pi;
      EXPECT_NEAR(std::log2((coarse.eigenvalues[k] - exact) / (fine.eigenvalues[k] - exact)),
                  2 * order, 0.25)
          << k;
    }
  }
}

TEST(Modes, AreExactOnOneAndOnFourParts) {
  const auto check = [](const Context& parts) {
    expect_exact(modes_of(Laplace(parts, 9, 1).hold_all_sides(), 9), 9, {held, held, held});
    expect_exact(modes_of(Laplace(parts, 7, 1), 8), 7, {loose, loose, loose});
    Laplace ring(parts, 6, 1);
    ring.constraints.add(Periodic{"u", {{"left", "right"}}});
    ring.constraints.add(Dirichlet{"u", {"top", "bottom"}, 5.0});
    expect_exact(modes_of(ring, 7), 6, {{{0, 2, 2, 4, 4}, loose, held}});
  };
  check(context());
  on_parts(4, check);
}

TEST(Modes, AllOfATinyProblem) {
  on_parts(4, [](const Context& parts) {
    expect_exact(modes_of(Laplace(parts, 1, 1), 8), 1, {{{0, 1}, {0, 1}, {0, 1}}});
    for (const int count : {1, 9, 27}) {
      expect_exact(modes_of(Laplace(parts, 4, 1).hold_all_sides(), count), 4,
                   {{{1, 2, 3}, {1, 2, 3}, {1, 2, 3}}});
    }
  });
}

TEST(Modes, EachPreconditionerFindsTheSame) {
  const Laplace box(context(), 8, 1);
  for (const SolverOptions& linear : {SolverOptions{.solver = Solver::direct},
                                      {.solver = Solver::cg},
                                      {.preconditioner = Preconditioning::jacobi},
                                      {.preconditioner = Preconditioning::none},
                                      {.amg = {.single_precision = true}}}) {
    expect_exact(modes_of(box, 5, {.linear = linear}), 8, {loose, loose, loose});
  }
  const auto [K, M] = box.matrices();
  expect_exact(lowest_modes(K, M, 4), 8, {loose, loose, loose});
  EXPECT_EQ(lowest_modes(K, M, 4).eigenvalues, lowest_modes(K, M, 4).eigenvalues);
}

TEST(Modes, FailuresNameTheirCause) {
  const auto matrices = Laplace(context(), 4, 1).matrices();
  const auto& K = matrices.first;
  const auto& M = matrices.second;
  expect_error<InputError>([&] { lowest_modes(K, M, 126); }, {"126 modes", "125 free dofs"});
  expect_error<InputError>([&] { lowest_modes(K, M, 0); }, {"0 modes"});
  expect_error<InputError>([&] { lowest_modes(K, M, 1, {.rtol = 0}); }, {"rtol"});
  expect_error<SolverError>([&] { lowest_modes(K, M, 5, {.max_iterations = 1}); },
                            {"max_iterations"});
  auto other = K;
  detail::add_matrices(-5, M, 1, other);
  expect_error<SolverError>([&] { lowest_modes(other, M, 3); }, {"negative eigenvalue"});
  other.fill(0);
  expect_error<SolverError>([&] { lowest_modes(K, other, 3); }, {"diagonal of M", "density"});
  other.fill(NAN);
  expect_error<SolverError>([&] { lowest_modes(other, M, 3); }, {"K holds NaN"});
  other = K;
  detail::fill(context().space(), detail::subarray(other.values(), 1, 2), 7.0);
  expect_error<SolverError>([&] { lowest_modes(other, M, 3); }, {"K is not symmetric"});
}

}  // namespace
}  // namespace cementite::test
