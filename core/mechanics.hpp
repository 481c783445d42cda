#pragma once

// Tensor functions for continuum mechanics: norms, deviators, the von Mises stress, isotropic
// elasticity, and Voigt and Mandel notation.

#include "cementite/core/math.hpp"
#include "cementite/core/tensor4.hpp"

namespace cementite {
namespace detail {

/// The Frobenius norm. Each stored scalar counts as often as the full tensor holds it.
template <class X>
CEMENTITE_INLINE ScalarOf<X> frobenius(const X& x) {
  ScalarOf<X> sum = stored(x, 0) * stored(x, 0);
  CEMENTITE_UNROLL
  for (int k = 1; k < Entries<X>::size; ++k) {
    sum += Entries<X>::multiplicity(k) * stored(x, k) * stored(x, k);
  }
  return cementite::sqrt(sum);
}

/// Copies the stored scalars of x into a `To`, and multiplies each by `factor` once for each of its
/// index pairs that is off-diagonal (a shear). `Symmetric` is the symmetric tensor type that
/// defines the order of the scalars.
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

/// The Frobenius norm of a tensor of rank 2 or more: the square root of the sum of the squares of
/// all entries.
template <int N, class T>
requires(!detail::Number<T>) CEMENTITE_INLINE auto norm(const Vec<N, T>& a) {
  return detail::frobenius(a);
}

template <int N, class T>
CEMENTITE_INLINE auto norm(const SymmetricTensor<N, T>& a) {
  return detail::frobenius(a);
}

/// The deviatoric (trace-free) part, A - (tr(A) / N) I.
template <int N, detail::NumberOrDual T>
CEMENTITE_INLINE Tensor<N, N, T> deviator(Tensor<N, N, T> a) {
  const T mean = trace(a) / N;
  CEMENTITE_UNROLL
  for (int i = 0; i < N; ++i) a[i][i] -= mean;
  return a;
}

template <int N, detail::NumberOrDual T>
CEMENTITE_INLINE SymmetricTensor<N, T> deviator(SymmetricTensor<N, T> a) {
  const T mean = trace(a) / N;
  CEMENTITE_UNROLL
  for (int i = 0; i < N; ++i) a(i, i) -= mean;
  return a;
}

/// Embeds a 2D tensor in 3D, with `normal` as the zz entry and no out-of-plane shear.
template <detail::NumberOrDual T>
CEMENTITE_INLINE SymmetricTensor<3, T> to_3d(const SymmetricTensor<2, T>& a,
                                             std::type_identity_t<T> normal) {
  return {{a(0, 0), a(1, 1), normal, T(0), T(0), a(0, 1)}};
}

/// The von Mises equivalent stress sqrt(3/2 s : s), where s is the deviatoric stress. The stress
/// must be a 3D tensor; see to_3d.
template <int N, detail::NumberOrDual T>
CEMENTITE_INLINE T von_mises(const SymmetricTensor<N, T>& stress) {
  static_assert(N == 3, "this depends on the stress out of the plane; give it with to_3d");
  const SymmetricTensor<N, T> s = deviator(stress);
  return sqrt(1.5F * ddot(s, s));
}

/// The von Mises stress of the symmetric part of a full tensor.
template <int N, detail::NumberOrDual T>
CEMENTITE_INLINE T von_mises(const Tensor<N, N, T>& stress) {
  return von_mises(to_symmetric(stress));
}

/// The Lamé parameters of an isotropic material. `mu` is the shear modulus.
struct LameParameters {
  double lambda;
  double mu;
};

/// Converts Young's modulus E and Poisson's ratio nu to lambda = E nu / ((1 + nu) (1 - 2 nu)) and
/// mu = E / (2 (1 + nu)).
CEMENTITE_INLINE constexpr LameParameters lame_parameters(double young, double poisson) {
  return {young * poisson / ((1 + poisson) * (1 - 2 * poisson)), young / (2 * (1 + poisson))};
}

/// The isotropic elasticity tensor C, for which C : e = lambda tr(e) I + 2 mu e. In 2D it describes
/// plane strain.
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

/// Voigt notation: a Vec for a tensor of rank 2, and a matrix for one of rank 4, in the storage
/// order of SymmetricTensor. An entry is multiplied by `shear` once for each off-diagonal index
/// pair. Pass 1 for a stress or a stiffness, and 2 for a strain or a compliance.
template <int N, class T>
CEMENTITE_INLINE auto to_voigt(const SymmetricTensor<N, T>& a, double shear = 1) {
  constexpr int size = SymmetricTensor<N, T>::size;
  using Form = std::conditional_t<detail::NumberOrDual<T>, Vec<size, T>,
                                  Tensor<size, size, detail::ScalarOf<T>>>;
  return detail::scale_shears<Form, SymmetricTensor<N, T>>(a, shear);
}

/// The inverse of to_voigt with the same `shear`.
template <int Size, class T>
CEMENTITE_INLINE auto from_voigt(const Vec<Size, T>& form, double shear = 1) {
  constexpr int n = Size / 3 + 1;
  using Result = std::conditional_t<detail::NumberOrDual<T>, SymmetricTensor<n, T>,
                                    SymmetricTensor4<n, detail::ScalarOf<T>>>;
  static_assert(detail::Entries<Result>::size == detail::Entries<Vec<Size, T>>::size,
                "a Voigt form has 1, 3 or 6 rows, and for rank 4 as many columns");
  return detail::scale_shears<Result, Result>(form, 1 / shear);
}

/// Mandel notation: Voigt notation with a shear factor of sqrt(2). The double contraction of two
/// tensors equals the dot product of their Mandel forms, for stresses and strains alike.
template <int N, class T>
CEMENTITE_INLINE auto to_mandel(const SymmetricTensor<N, T>& a) {
  return to_voigt(a, detail::root_two);
}

/// The inverse of to_mandel.
template <int Size, class T>
CEMENTITE_INLINE auto from_mandel(const Vec<Size, T>& form) {
  return from_voigt(form, detail::root_two);
}

}  // namespace cementite
