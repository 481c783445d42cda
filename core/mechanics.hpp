#pragma once

// What continuum mechanics makes of tensors: norms, deviators, elasticity, Voigt and Mandel forms.

#include "cementite/core/math.hpp"
#include "cementite/core/tensor4.hpp"

namespace cementite {
namespace detail {

template <class X>
CEMENTITE_INLINE ScalarOf<X> frobenius(const X& x) {
  ScalarOf<X> sum = stored(x, 0) * stored(x, 0);
  CEMENTITE_UNROLL
  for (int k = 1; k < Entries<X>::size; ++k) {
    sum += Entries<X>::multiplicity(k) * stored(x, k) * stored(x, k);
  }
  return cementite::sqrt(sum);
}

/// x with each number times `factor` once for each of its pairs of indices that is a shear.
template <class To, class Symmetric, class From>
CEMENTITE_INLINE To scale_shears(const From& x, double factor) {
  To result{};
  CEMENTITE_UNROLL
  for (int k = 0; k < Entries<Symmetric>::size; ++k) {
    const int copies = Entries<Symmetric>::multiplicity(k);
    const double scale = copies == 1 ? 1 : copies == 2 ? factor : factor * factor;
    stored(result, k) = stored(x, k) * constant_for<ScalarOf<From>>(scale);
  }
  return result;
}

inline constexpr double root_two = 1.4142135623730951;

}  // namespace detail

/// The root of the sum of the squares of all entries, for any rank.
template <int N, class T>
requires(!Number<T>) CEMENTITE_INLINE auto norm(const Vec<N, T>& a) { return detail::frobenius(a); }

template <int N, class T>
CEMENTITE_INLINE auto norm(const SymmetricTensor<N, T>& a) {
  return detail::frobenius(a);
}

/// A - tr(A) / N I, which has no trace.
template <int N, NumberOrDual T>
CEMENTITE_INLINE Tensor<N, N, T> deviator(Tensor<N, N, T> a) {
  const T mean = trace(a) / N;
  CEMENTITE_UNROLL
  for (int i = 0; i < N; ++i) a[i][i] -= mean;
  return a;
}

template <int N, NumberOrDual T>
CEMENTITE_INLINE SymmetricTensor<N, T> deviator(SymmetricTensor<N, T> a) {
  const T mean = trace(a) / N;
  CEMENTITE_UNROLL
  for (int i = 0; i < N; ++i) a(i, i) -= mean;
  return a;
}

/// A plane tensor in 3D, with `normal` as its entry 22.
template <NumberOrDual T>
CEMENTITE_INLINE SymmetricTensor<3, T> to_3d(const SymmetricTensor<2, T>& a,
                                             std::type_identity_t<T> normal) {
  return {{a(0, 0), a(1, 1), normal, T(0), T(0), a(0, 1)}};
}

/// sqrt(3/2 s : s), where s is the deviator of the stress.
template <int N, NumberOrDual T>
CEMENTITE_INLINE T von_mises(const SymmetricTensor<N, T>& stress) {
  static_assert(N == 3, "this depends on the stress out of the plane; give it with to_3d");
  const SymmetricTensor<N, T> s = deviator(stress);
  return sqrt(1.5F * ddot(s, s));
}

template <int N, NumberOrDual T>
CEMENTITE_INLINE T von_mises(const Tensor<N, N, T>& stress) {
  return von_mises(to_symmetric(stress));
}

struct LameParameters {
  double lambda;
  double mu;
};

/// From Young's modulus and Poisson's ratio.
CEMENTITE_INLINE constexpr LameParameters lame_parameters(double young, double poisson) {
  return {young * poisson / ((1 + poisson) * (1 - 2 * poisson)), young / (2 * (1 + poisson))};
}

/// C : e = lambda tr(e) I + 2 mu e. In 2D this is plane strain.
template <int N, class T = double>
CEMENTITE_INLINE constexpr SymmetricTensor4<N, T> isotropic_elasticity(
    std::type_identity_t<T> lambda, std::type_identity_t<T> mu) {
  SymmetricTensor4<N, T> result{};
  CEMENTITE_UNROLL
  for (int k = 0; k < N * N; ++k) {
    const int i = k / N, j = k % N;
    result(i, i)(j, j) = i == j ? lambda + 2 * mu : lambda;
    if (i < j) result(i, j)(i, j) = mu;
  }
  return result;
}

/// A Vec for rank 2, and a matrix for rank 4, with shears times `shear`: 1 for a stress or a
/// stiffness, and 2 for a strain or a compliance.
template <int N, class T>
CEMENTITE_INLINE auto to_voigt(const SymmetricTensor<N, T>& a, double shear = 1) {
  constexpr int size = SymmetricTensor<N, T>::size;
  using Form =
      std::conditional_t<NumberOrDual<T>, Vec<size, T>, Tensor<size, size, detail::ScalarOf<T>>>;
  return detail::scale_shears<Form, SymmetricTensor<N, T>>(a, shear);
}

/// The inverse of to_voigt with the same `shear`.
template <int Size, class T>
CEMENTITE_INLINE auto from_voigt(const Vec<Size, T>& form, double shear = 1) {
  constexpr int n = Size / 3 + 1;
  using Result = std::conditional_t<NumberOrDual<T>, SymmetricTensor<n, T>,
                                    SymmetricTensor4<n, detail::ScalarOf<T>>>;
  static_assert(detail::Entries<Result>::size == detail::Entries<Vec<Size, T>>::size,
                "a Voigt form has 1, 3 or 6 rows, and for rank 4 as many columns");
  return detail::scale_shears<Result, Result>(form, 1 / shear);
}

/// The form in which ddot becomes dot, for stresses and strains alike.
template <int N, class T>
CEMENTITE_INLINE auto to_mandel(const SymmetricTensor<N, T>& a) {
  return to_voigt(a, detail::root_two);
}

template <int Size, class T>
CEMENTITE_INLINE auto from_mandel(const Vec<Size, T>& form) {
  return from_voigt(form, detail::root_two);
}

}  // namespace cementite
