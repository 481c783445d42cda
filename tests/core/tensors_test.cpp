// Symmetric tensors, tensors of rank 4, and automatic differentiation.

#include <math.h>  // whose global sqrt and the like must not clash with the library's

#include <random>

#include "cementite/core/derivatives.hpp"
#include "cementite/core/mechanics.hpp"
#include "cementite/fem/elements/shape_tensors.hpp"
#include "support/test.hpp"

using namespace cementite;

namespace {

template <class X>
X random_entries(unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  X x{};
  for (int k = 0; k < detail::Entries<X>::size; ++k) detail::stored(x, k) = uniform(random);
  return x;
}

// Of the same type, so that a result's symmetry is checked too.
template <class X>
__attribute__((noinline)) double distance(const X& a, const X& b) {
  double sum = 0;
  for (int k = 0; k < detail::Entries<X>::size; ++k) {
    sum += abs(detail::stored(a, k) - detail::stored(b, k));
  }
  return sum;
}

#define EXPECT_SAME(...) EXPECT_LT(distance(__VA_ARGS__), 1e-12)

using Full = Tensor<3>;
using Symmetric = SymmetricTensor<3>;

const auto A = random_entries<Full>(1);
const auto B = random_entries<Full>(2);
const auto S = random_entries<Symmetric>(3);
const auto R = random_entries<Symmetric>(4);
const Full F = identity<3>() + 0.3 * A;

TEST(SymmetricTensors, StoreVoigtsOrder) {
  static_assert(sizeof(Symmetric) == 6 * sizeof(double));
  static_assert(sizeof(SymmetricTensor4<3, float>) == 36 * sizeof(float));
  EXPECT_SAME(to_full(Symmetric{{1, 2, 3, 4, 5, 6}}),
              Full{Vec<3>{1, 6, 5}, Vec<3>{6, 2, 4}, Vec<3>{5, 4, 3}});
  EXPECT_SAME(to_full(SymmetricTensor<2>{{1, 2, 3}}), Tensor<2>{Vec<2>{1, 3}, Vec<2>{3, 2}});
  EXPECT_SAME(to_full(to_symmetric(A)), symmetric(A));
}

TEST(SymmetricTensors, AgreeWithFullOnes) {
  const Full s = to_full(S);
  const Full r = to_full(R);
  EXPECT_SAME(to_full(2 * S - R / 4 + -S), s - 0.25 * r);
  EXPECT_SAME(S + A - R, s + A - r);
  EXPECT_SAME(dot(S, R), dot(s, r));
  EXPECT_SAME(dot(A, S), dot(A, s));
  EXPECT_SAME(dot(S, A[0]), dot(A[0], S));
  EXPECT_SAME(ddot(S, R), ddot(s, r));
  EXPECT_SAME(ddot(S, A) + ddot(B, S), ddot(s, A + B));
  EXPECT_SAME(trace(S), trace(s));
  EXPECT_SAME(det(S), det(s));
  EXPECT_SAME(dot(inverse(S), S), identity<3>());
  EXPECT_SAME(norm(S), sqrt(ddot(s, s)));
  EXPECT_SAME(norm(A), sqrt(ddot(A, A)));
  EXPECT_SAME(deviator(A), A - trace(A) / 3 * identity<3>());
  EXPECT_SAME(to_full(deviator(S)), deviator(s));
}

TEST(Rank4, ContractsAsItsIndicesSay) {
  const auto C = random_entries<Tensor4<3>>(5);
  const auto D = random_entries<Tensor4<3>>(6);
  Full right{};
  Full left{};
  for (int m = 0; m < 81; ++m) {
    const int i = m / 27, j = m / 9 % 3, k = m / 3 % 3, l = m % 3;
    right[i][j] += C[i][j][k][l] * A[k][l];
    left[k][l] += A[i][j] * C[i][j][k][l];
  }
  EXPECT_SAME(ddot(C, A), right);
  EXPECT_SAME(ddot(A, C), left);
  EXPECT_SAME(ddot(major_transpose(C), A), left);
  EXPECT_SAME(ddot(ddot(D, C), A), ddot(D, right));
  EXPECT_SAME(ddot(outer(A, B), F), ddot(B, F) * A);
  EXPECT_SAME(ddot(identity4<3>(), A), A);
  EXPECT_SAME(ddot(S, C), ddot(to_full(S), C));
  EXPECT_SAME(ddot(C, S), ddot(C, to_full(S)));
  EXPECT_SAME(ddot(to_symmetric(C), S), to_symmetric(ddot(C, S)));
  EXPECT_SAME(norm(outer(A, S)), norm(A) * norm(S));
}

TEST(Rank4, WithMinorSymmetries) {
  const auto C = random_entries<SymmetricTensor4<3>>(7);
  const Tensor4<3> c = to_full(C);
  EXPECT_EQ(c[2][1][0][2], C(1, 2)(2, 0));
  EXPECT_SAME(to_full(ddot(C, A)), ddot(c, A));
  EXPECT_SAME(to_full(ddot(A, C)), ddot(A, c));
  EXPECT_SAME(ddot(major_transpose(C), S), ddot(S, C));
  EXPECT_SAME(ddot(ddot(C, C), S), ddot(C, ddot(C, S)));
  EXPECT_SAME(ddot(outer(S, R), A), ddot(R, A) * S);
  EXPECT_SAME(ddot(symmetric_identity4<3>(), A), to_symmetric(A));
  EXPECT_SAME(norm(C), norm(c));
}

TEST(Mechanics, VoigtAndMandel) {
  const auto C = random_entries<SymmetricTensor4<3>>(7);
  EXPECT_SAME(dot(to_voigt(C), to_voigt(S, 2)), to_voigt(ddot(C, S)));
  EXPECT_SAME(dot(to_mandel(C), to_mandel(S)), to_mandel(ddot(C, S)));
  EXPECT_SAME(dot(to_mandel(S), to_mandel(R)), ddot(S, R));
  EXPECT_SAME(from_voigt(to_voigt(S, 2), 2), S);
  EXPECT_SAME(from_mandel(to_mandel(C)), C);
  EXPECT_SAME(from_voigt(Vec<3>{1, 2, 6}, 2), SymmetricTensor<2>{{1, 2, 3}});
}

TEST(Mechanics, HookeAndVonMises) {
  const auto [lambda, mu] = lame_parameters(200, 0.25);
  const Symmetric pulled{{0.01, -0.0025, -0.0025, 0, 0, 0}};
  const Symmetric stress = ddot(isotropic_elasticity<3>(lambda, mu), pulled);
  EXPECT_SAME(stress, Symmetric{{2, 0, 0, 0, 0, 0}});
  EXPECT_SAME(ddot(isotropic_elasticity<3>(2, 3), S),
              2 * trace(S) * symmetric_identity<3>() + 6 * S);
  EXPECT_SAME(von_mises(stress + 7 * symmetric_identity<3>()), 2.0);
  EXPECT_SAME(von_mises(to_3d(SymmetricTensor<2>{{0, 0, 5}}, 0)), 5 * sqrt(3.0));
}

TEST(Mechanics, ContractsWithShapeFunctions) {
  const auto C = random_entries<SymmetricTensor4<3>>(7);
  const auto D = random_entries<Tensor4<3>>(6);
  for (int c = 0; c < 3; ++c) {
    const detail::ShapeGradient<3, 3, double, true> gradient(c, A[0]);
    const detail::ShapeStrain<3, double> strain(c, A[0]);
    const Full g = outer(identity<3>()[c], A[0]);
    EXPECT_SAME(ddot(S, gradient), ddot(to_full(S), g));
    EXPECT_SAME(ddot(strain, S), ddot(to_full(S), g));
    EXPECT_SAME(ddot(C, strain), ddot(C, g));
    EXPECT_SAME(ddot(strain, C), ddot(g, C));
    EXPECT_SAME(ddot(D, gradient), ddot(D, g));
    EXPECT_SAME(ddot(strain, D), ddot(symmetric(g), D));
  }
}

struct Elementary {
  int which;

  template <class T>
  KOKKOS_FUNCTION T operator()(const T& x) const {
    switch (which) {
      case 0:
        return sqrt(x) + cbrt(x);
      case 1:
        return exp(-x) * log(x);
      case 2:
        return sin(x) / cos(2 * x);
      case 3:
        return tanh(x) - atan(x * x);
      case 4:
        return pow(x, 3) + pow(x, -0.5);
      case 5:
        return pow(2, x) * pow(x, x);
      case 6:
        return abs(1 - x * x) + max(x, 1) * min(x * x, 2.0);
      default: {
        T y = x;
        y *= y;
        y -= 3;
        y /= x + 2;
        return 2 / (y - 4) + y / 3;
      }
    }
  }
};

TEST(Derivatives, OfElementaryFunctionsMatchDifferences) {
  const double h = 1e-4;
  for (int which = 0; which < 8; ++which) {
    const Elementary f{which};
    for (const double x : {0.4, 1.2, 1.9}) {
      const auto [value, slope] = value_and_gradient(f, x);
      const double curvature = hessian(f, x);
      EXPECT_NEAR(value, f(x), 1e-14 * abs(value)) << which;
      EXPECT_NEAR(slope, (f(x + h) - f(x - h)) / (2 * h), 1e-6 * (1 + abs(slope))) << which;
      EXPECT_NEAR(curvature, (f(x + h) - 2 * f(x) + f(x - h)) / (h * h),
                  1e-5 * (1 + abs(curvature)))
          << which;
    }
  }
}

struct Power {
  int exponent;

  template <class T>
  KOKKOS_FUNCTION T operator()(const T& x) const {
    return pow(x, exponent);
  }
};

TEST(Derivatives, OfPowersAreFiniteAtZero) {
  EXPECT_EQ(gradient(Power{0}, 0.0), 0);
  EXPECT_EQ(hessian(Power{1}, 0.0), 0);
  EXPECT_EQ(hessian(Power{2}, 0.0), 2);
  EXPECT_EQ(hessian(Power{3}, -2.0F), -12);
}

// The second variable matters on one branch only, and the root's slope is infinite at 0.
struct Branching {
  template <class T>
  KOKKOS_FUNCTION T operator()(const Vec<2, T>& x) const {
    T y = x[0];
    for (int k = 0; k < 3 && y > 1; ++k) y = y * x[1];
    return sqrt(y);
  }
};

TEST(Derivatives, FollowTheBranchThatIsTaken) {
  EXPECT_SAME(gradient(Branching{}, Vec<2>{0.25, 9}), Vec<2>{1, 0});
  EXPECT_SAME(gradient(Branching{}, Vec<2>{4, 0.25}), Vec<2>{0.125, 2});
  EXPECT_EQ(gradient(Branching{}, Vec<2>{0, 9})[1], 0);
}

struct LogDet {
  template <class X>
  KOKKOS_FUNCTION auto operator()(const X& x) const {
    return log(det(x));
  }
};

struct Inverse {
  template <class X>
  KOKKOS_FUNCTION X operator()(const X& x) const {
    return inverse(x);
  }
};

TEST(Derivatives, OfTensorsMatchClosedForms) {
  const Full G = inverse(F);
  EXPECT_SAME(gradient(LogDet{}, F), transpose(G));
  EXPECT_SAME(directional_derivative(Inverse{}, F, B), -dot(G, dot(B, G)));
  const Tensor<2> P{Vec<2>{2, 1}, Vec<2>{-0.5, 3}};
  const Tensor<2> Q{Vec<2>{1, -4}, Vec<2>{2, 0.5}};
  const Tensor<2> change = -dot(inverse(P), dot(Q, inverse(P)));
  EXPECT_SAME(ddot(gradient(Inverse{}, P), Q), change);
  EXPECT_SAME(ddot(hessian(LogDet{}, P), Q), transpose(change));
}

struct Hooke {
  template <class T>
  KOKKOS_FUNCTION T operator()(const SymmetricTensor<2, T>& e) const {
    return 1.5 * trace(e) * trace(e) + 2 * ddot(e, e);
  }
};

TEST(Derivatives, BySymmetricTensorsAreSymmetric) {
  const Symmetric C = to_symmetric(dot(transpose(F), F));
  EXPECT_SAME(gradient(LogDet{}, C), inverse(C));
  EXPECT_SAME(hessian(Hooke{}, SymmetricTensor<2>{{1, 2, 3}}), isotropic_elasticity<2>(3, 2));
}

// Plain tensors on either side of each operation.
struct Mixed {
  Full A;
  Vec<3> a;

  template <class T>
  KOKKOS_FUNCTION auto operator()(const Vec<3, T>& x) const {
    auto y = a + dot(A, x) - dot(x, A) + cross(a, x) - a / x[0];
    y += dot(outer(x, a) - A, a);
    y -= a;
    y *= norm(x);
    return y + ddot(A, dot(A, outer(a, x))) * a;
  }
};

TEST(Derivatives, OfVectorsMatchDifferences) {
  const Mixed f{A, B[0]};
  const Vec<3> x{0.7, -0.2, 0.4};
  const Full jacobian = gradient(f, x);
  const Vec<3> step = 1e-6 * B[1];
  EXPECT_LT(distance(2 * dot(jacobian, step), f(x + step) - f(x - step)), 1e-14);
  EXPECT_SAME(value_of(f(detail::as_variables(x))), f(x));
}

TEST(Derivatives, KeepThePrecisionOfTheArgument) {
  const auto y = 0.5 * identity<2>()[0] + 2.0 * detail::as_variables(Vec<2, float>{1, 2});
  static_assert(std::is_same_v<decltype(value_of(y)), Vec<2, float>>);
  EXPECT_EQ(y[0].value(), 2.5F);
  EXPECT_EQ(y[1].derivative(1), 2.0F);
}

TEST(Derivatives, AllowMoreVariablesThanTheMaskHasBits) {
  const Dual<double, 70> x(2, 1, 1);
  const Dual<double, 70> y(3, 65, 1);
  const auto z = x * x * y;
  EXPECT_EQ(z.derivative(1), 12);
  EXPECT_EQ(z.derivative(65), 4);
  EXPECT_EQ(z.derivative(69), 0);
}

template <class T, int N>
Dual<T, N> sinh(const Dual<T, N>& x) {
  return chain_rule(x, std::sinh(x.value()), std::cosh(x.value()));
}

Dual<double> hypot(Dual<double> x, Dual<double> y) { return sqrt(x * x + y * y); }

TEST(Derivatives, TheChecksForWrongCallsLeaveRightOnesAlone) {
  using D = Dual<double>;
  static_assert(!std::is_convertible_v<D, double>);
  static_assert(std::is_same_v<std::common_type_t<D, double>, D>);
  static_assert(sizeof(Dual<D>) == 2 * sizeof(D) + sizeof(std::uint64_t));
  const D x(4, 0, 1);
  EXPECT_EQ((x > 0 ? x : 0.0).derivative(), 1);
  EXPECT_EQ(std::max(x, 2 * x).derivative(), 2);
  EXPECT_DOUBLE_EQ(sinh(x).derivative(), std::cosh(4.0));
  EXPECT_DOUBLE_EQ(hypot(x, 3.0).derivative(), 0.8);
  EXPECT_DOUBLE_EQ(hypot(x, D(3.0)).derivative(), 0.8);
  using std::max, std::pow, std::sqrt;
  EXPECT_DOUBLE_EQ((sqrt(x) + pow(x, 2) + max(x, 0.0)).derivative(), 9.25);
}

}  // namespace
