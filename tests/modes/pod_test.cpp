#include <numbers>

#include "modes/laplace.hpp"

namespace cementite::test {
namespace {

// Orthonormal modes times orthonormal cosines in time have just these weights as singular values.
TEST(Pod, FindsTheSingularValuesThatWerePutIn) {
  const auto check = [](const Context& parts) {
    const std::vector<double> weights{10, 1, 1e-2, 1e-4, 1e-5};
    const auto matrices = Laplace(parts, 4, 1).matrices();
    const auto& M = matrices.second;
    const Modes modes = lowest_modes(matrices.first, M, 5);
    constexpr int count = 150;
    Pod pod(M);
    for (int t = 0; t < count; ++t) {
      DenseMatrix a(5, 1);
      for (int k = 0; k < 5; ++k) {
        a(k) = weights[k] * std::sqrt(2.0 / count) *
               std::cos(std::numbers::pi * (k + 1) * (t + 0.5) / count);
      }
      pod.add(expand(modes.vectors, a));
      if (t == 0 || t == 40) expect_orthonormal(pod.basis().modes, M);
    }
    const PodBasis all = pod.basis({.rtol = 0});
    EXPECT_EQ(all.modes.columns(), 5);
    expect_orthonormal(all.modes, M);
    for (int k = 0; k < 5; ++k)
      EXPECT_NEAR(all.singular_values.at(k), weights[k], 1e-12 / weights[k]);
    const DenseMatrix reduced = project(all.modes, matrices.first);
    for (int k = 0; k < 3; ++k) EXPECT_NEAR(reduced(k, k), modes.eigenvalues[k], 1e-6);

    const PodBasis some = pod.basis({.rtol = 1e-4});
    EXPECT_EQ(some.modes.columns(), 3);
    EXPECT_NEAR(some.missed, 1e-5, 1e-7);
    EXPECT_EQ(pod.basis({.max_modes = 2}).modes.columns(), 2);
  };
  check(context());
  on_parts(4, check);
}

TEST(Pod, GalerkinsModelRepeatsWhatItWasTrainedOn) {
  on_parts(4, [](const Context& parts) {
    const Laplace box(parts, 4, 1);
    auto [K, M] = box.matrices();
    detail::add_matrices(1, M, 1, K);
    const Vector<double> f = wavy(box.dofs);
    Vector<double> u = solve(K, f, {.rtol = 1e-12});
    Pod pod(M);
    pod.add(f);
    pod.add(u);
    const MultiVector basis = pod.basis({.rtol = 0}).modes;
    const double size = norm(u);
    axpby(-1, expand(basis, solve(project(basis, K), dot(basis, f))), 1, u);
    EXPECT_LT(norm(u), 1e-9 * size);
  });
}

TEST(Pod, FollowsItsMatrix) {
  const Laplace box(context(), 4, 1);
  CsrMatrix<double> M = box.matrices().second;
  Pod pod(M);
  pod.add(wavy(box.dofs));
  const double before = pod.basis().singular_values[0];
  detail::add_matrices(3, M, 1, M);
  EXPECT_NEAR(pod.basis().singular_values[0], 2 * before, 1e-12 * before);
}

TEST(Pod, BadInputIsRefused) {
  const Laplace box(context(), 1, 1);
  const auto M = box.matrices().second;
  Pod pod(M);
  auto u = allocate_vector(box.dofs);
  expect_error<InputError>([&] { pod.basis(); }, {"needs a snapshot"});
  pod.add(u);
  expect_error<InputError>([&] { pod.basis(); }, {"not zero"});
  u.fill(NAN);
  expect_error<InputError>([&] { pod.add(u); }, {"snapshot 1", "NaN"});
  expect_error<InputError>([&] { pod.add(allocate_vector(Laplace(context(), 2, 1).dofs)); },
                           {"new column"});
  expect_error<InputError>([&] { return pod.snapshots().column(1); }, {"no column 1"});
  expect_error<InputError>([&] { expand(pod.snapshots(), DenseMatrix(2, 1)); },
                           {"1 columns with 2"});
  expect_error<InputError>([] { return DenseMatrix(2, 3) * DenseMatrix(2, 3); }, {"2 x 3"});
  expect_error<SolverError>(
      [] {
        solve(diagonal_matrix({1, 0}), DenseMatrix(2, 1));
      },
      {"singular"});
}

TEST(MultiVectors, CopiesAreDeepAndProductsFollowTheQueue) {
  const Laplace box(context(), 3, 1);
  const Vector<double> u = wavy(box.dofs);
  MultiVector X(u.map());
  X.push_back(u);
  const MultiVector copy = X;
  X.set_column(0, allocate_vector(box.dofs));
  EXPECT_EQ(dot(X, copy)(0), 0);
  double square = 0;
  gemm(MatrixOp::transpose, MatrixOp::none, 1, 1, copy.rows(), 1, copy.data(), copy.rows(),
       copy.data(), copy.rows(), 0, &square, 1, GemmContext(context()));
  EXPECT_NEAR(square, dot(u, u), 1e-12 * square);
}

}  // namespace
}  // namespace cementite::test
