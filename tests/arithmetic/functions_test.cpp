// Functions of duals and of symmetric tensors, against closed forms and finite differences.

#include <numbers>
#include <random>

#include "parts/parts.hpp"
#include "support/test.hpp"

namespace cementite::test {
namespace {

using Symmetric = SymmetricTensor<3>;

template <class Function>
void expect_derivatives(const char* name, const Function& f, double x) {
  const double h = 1e-4;
  EXPECT_DOUBLE_EQ(value_and_gradient(f, x).value, f(x)) << name;
  EXPECT_NEAR(gradient(f, x), (f(x + h) - f(x - h)) / (2 * h), 1e-6 * (1 + abs(gradient(f, x))))
      << name;
  EXPECT_NEAR(hessian(f, x), (f(x + h) - 2 * f(x) + f(x - h)) / (h * h),
              1e-5 * (1 + abs(hessian(f, x))))
      << name;
}

TEST(Duals, HaveAllOfCmath) {
#define CHECK(expression, at) \
  expect_derivatives(         \
      #expression, [](auto x) { return expression; }, at)
  CHECK(tan(x) + asin(x) + 2 * acos(x) + atanh(x), 0.3);
  CHECK(sinh(x) + 2 * cosh(x) + asinh(x) + acosh(x), 1.7);
  CHECK(exp2(x) + expm1(x) + log2(x) + log10(x) + log1p(x), 0.8);
  CHECK(erf(x) + 3 * erfc(x), 0.4);
  CHECK(lgamma(x), 0.2);
  CHECK(lgamma(x), 31.5);
  CHECK(tgamma(x), -1.4);
  CHECK(atan2(x, -2.0) + atan2(1, x) + atan2(x * x, x - 3), 0.6);
  CHECK(hypot(x, 2.0) + hypot(x, x * x) + hypot(0.0, 0.0, x) + hypot(x, 1.0, 2 * x), 0.6);
  CHECK(fabs(x) * copysign(x, 1.0) + ldexp(x, 3) + fma(x, x, 2.0), -0.7);
  CHECK(fmax(x, 0.0) + fmin(2.0, x * x) + fdim(x * x, 0.1), 0.9);
  CHECK(fmod(7 * x, x * x) + remainder(5.0, x), 1.3);
  CHECK(x * (floor(x) + ceil(x) + round(x) + trunc(x) + rint(x) + nearbyint(x)), 2.3);
#undef CHECK
  const Dual<double> x(1.0, 0, 1.0);
  EXPECT_NEAR(lgamma(x).derivative(), -std::numbers::egamma, 1e-14);
  EXPECT_TRUE(isfinite(x) && isinf(x / 0.0) && isnan(log(-x)) && signbit(-x));
  EXPECT_EQ(fmax(log(-x), 2.0).value(), 2);
}

Symmetric random_symmetric(std::mt19937& random) {
  Symmetric A{};
  for (int k = 0; k < 6; ++k) A.components[k] = std::uniform_real_distribution(-1.0, 1.0)(random);
  return A;
}

// Tensors with these eigenvalues on random axes: distinct, close by every power of ten, and equal.
std::vector<Symmetric> spectra(double first) {
  std::mt19937 random(5);
  std::vector<Symmetric> all;
  for (int digits = 0; digits <= 17; ++digits) {
    const double gap = digits == 17 ? 0 : std::pow(10.0, -digits);
    for (const double third : {first + 2.5 * gap, first + 0.7}) {
      const Tensor<3> Q = eigensystem(random_symmetric(random)).vectors;
      all.push_back(to_symmetric(first * outer(Q[0], Q[0]) + (first + gap) * outer(Q[1], Q[1]) +
                                 third * outer(Q[2], Q[2])));
    }
  }
  all.push_back(first * symmetric_identity<3>());
  return all;
}

TEST(Spectral, EigensystemsAreExactInAnyUnits) {
  for (const double unit : {1e-150, 1.0, 1e150}) {
    for (const Symmetric& A : spectra(-0.4)) {
      const auto [values, vectors] = eigensystem(unit * A);
      EXPECT_TRUE(values[0] <= values[1] && values[1] <= values[2]);
      EXPECT_LT(norm(dot(vectors, transpose(vectors)) - identity<3>()), 3e-15);
      for (int k = 0; k < 3; ++k)
        EXPECT_LT(norm(dot(A, vectors[k]) - values[k] / unit * vectors[k]), 3e-15);
    }
  }
  const Vec<2, float> plane = eigenvalues(SymmetricTensor<2, float>{{2, 2, 1}});
  EXPECT_FLOAT_EQ(plane[0], 1);
  EXPECT_FLOAT_EQ(plane[1], 3);
  EXPECT_TRUE(std::isnan(norm(log(-symmetric_identity<3>()))));
}

// Each function is compared with one that is equal to it, and needs no eigenvalues.
template <class Function, class Same>
void expect_same_derivatives(const Function& f, const Same& same, double first,
                             double accuracy = 1e-6) {
  std::mt19937 random(6);
  for (const Symmetric& A : spectra(first)) {
    const Symmetric D = random_symmetric(random);
    const auto twice = [&](const auto& g) {
      const auto along = [&](const auto& X) { return directional_derivative(g, X, X - X + D); };
      return gradient(along, A);
    };
    EXPECT_NEAR(f(A), same(A), 1e-13);
    EXPECT_LT(norm(gradient(f, A) - gradient(same, A)), 1e-9);
    EXPECT_LT(norm(twice(f) - twice(same)), accuracy);
  }
}

TEST(Spectral, FunctionsHaveTwoRightDerivativesAtRepeatedEigenvalues) {
  const Symmetric B{{0.3, -1, 0.5, 0.8, -0.2, 0.6}};
  const auto linear = [&](const auto& A) { return ddot(B, A); };
  expect_same_derivatives([&](const auto& A) { return ddot(B, log(exp(A))); }, linear, 0, 1e-5);
  expect_same_derivatives([&](const auto& A) { return ddot(B, dot(sqrt(A), sqrt(A))); }, linear, 1);
  expect_same_derivatives([&](const auto& A) { return ddot(B, pow(A, -1)); },
                          [&](const auto& A) { return ddot(B, inverse(A)); }, 1);
  expect_same_derivatives([&](const auto& A) { return ddot(B, positive_part(A)); }, linear, 0.1);
}

TEST(Spectral, SymmetricFunctionsOfEigenvaluesHaveRightDerivatives) {
  const auto product = [](const auto& A) {
    const auto values = eigenvalues(A);
    return values[0] * values[1] * values[2];
  };
  expect_same_derivatives(
      product, [](const auto& A) { return det(A); }, 1, 1e-4);
}

TEST(Spectral, TheSplitEnergyHasTheFullStiffnessAtZeroStrain) {
  const auto split = [](const auto& A) {
    const auto positive = positive_part(A);
    return (ddot(positive, positive) + ddot(A - positive, A - positive)) / 2;
  };
  for (const Symmetric& A : {Symmetric{}, Symmetric{{1e-9, -2e-9, -2e-9, 0, 0, 0}},
                             Symmetric{{1, 0, -1, 0.2, 0, 0.4}}}) {
    EXPECT_LT(norm(hessian(split, A) - symmetric_identity4<3>()), 1e-12);
  }
  EXPECT_LT(
      norm(positive_part(SymmetricTensor<2>{{0, 0, 1}}) - SymmetricTensor<2>{{0.5, 0.5, 0.5}}),
      1e-15);
}

TEST(SmallSolve, PivotsWhateverTheUnitsOfTheRows) {
  std::mt19937 random(7);
  std::uniform_real_distribution uniform(-1.0, 1.0);
  for (int trial = 0; trial < 100; ++trial) {
    Tensor<7> A{};
    Vec<7> x{};
    for (int i = 0; i < 7; ++i) {
      x[i] = uniform(random);
      const double unit = std::pow(10.0, 20 * uniform(random));
      for (int j = 0; j < 7; ++j)
        A[i][j] = unit * (i == j ? 1e-20 : j == (i + 1) % 7 ? 5 : uniform(random));
    }
    EXPECT_LT(norm(solve(A, dot(A, x)) - x), 1e-13);
  }
  const Tensor<2> A{{{0, 2}, {3, 1}}};
  EXPECT_LT(norm(solve(A, identity<2>()) - inverse(A)), 1e-15);
  const auto first = [&](auto t) { return solve(t * A, Vec<2>{2, 4})[0]; };
  EXPECT_DOUBLE_EQ(gradient(first, 2.0), -0.25);
  EXPECT_FALSE(std::isfinite(norm(solve(Tensor<2>{{{1, 2}, {2, 4}}}, Vec<2>{1, 0}))));
}

}  // namespace
}  // namespace cementite::test
