#pragma once

// An expression template for `Ke(i, j) += k * dot(a, b) * dV`. As written, that statement takes
// five instructions for each entry in 3D, and a compiler may not reassociate it. So the product of
// a test and a trial gradient keeps its factors. The scalars then multiply the test gradient, once
// for each row, and an entry takes three multiply-adds.

#include "cementite/core/tensor.hpp"
#include "cementite/fem/elements/detail/functions.hpp"

namespace cementite::detail {

/// The gradient of a scalar test or trial function, or the value or curl of an edge or face
/// function: a Vec whose type selects the `dot` below.
template <Role R, int N, class T>
struct MarkedGradient : Vec<N, T> {
  MarkedGradient() = default;
  CEMENTITE_INLINE explicit MarkedGradient(const Vec<N, T>& gradient) : Vec<N, T>(gradient) {}

  CEMENTITE_INLINE MarkedGradient& operator=(const Vec<N, T>& other) {
    Vec<N, T>::operator=(other);
    return *this;
  }

  template <Number S>
  CEMENTITE_INLINE friend MarkedGradient operator*(MarkedGradient a, S s) {
    a *= s;
    return a;
  }
  template <Number S>
  CEMENTITE_INLINE friend MarkedGradient operator*(S s, MarkedGradient a) {
    return a * s;
  }
};

/// a b + c. On a GPU it is an explicit FMA, because nvcc decides whether to unroll a loop by its
/// size before contraction. A CPU may have no FMA instruction.
template <class T>
CEMENTITE_INLINE T multiply_add(T a, T b, T c) {
#ifdef __CUDA_ARCH__
  return fma(a, b, c);
#else
  return a * b + c;
#endif
}

/// A proxy for the number scale * dot(test, trial). It holds both the value and the factors, and
/// the compiler drops whichever form is not used.
template <int N, class T>
class GradientProduct {
 public:
  CEMENTITE_INLINE GradientProduct(const Vec<N, T>& test, const Vec<N, T>& trial)
      : test_(test), trial_(trial), value_(dot(test, trial)) {}

  /// Makes `condition ? product : 0` ambiguous. Otherwise the product would be converted to int.
  template <Number S, std::enable_if_t<!std::is_same_v<std::common_type_t<S, T>, S>, int> = 0>
  GradientProduct(S) = delete;

  CEMENTITE_INLINE operator T() const { return value_; }

  /// Returns sum + the product, by multiply-adds unless an assignment has discarded the factors.
  [[nodiscard]] CEMENTITE_INLINE T added_to(T sum) const {
    if (!factored_) return sum + value_;
    CEMENTITE_UNROLL
    for (int d = 0; d < N; ++d) sum = multiply_add(scale_ * test_[d], trial_[d], sum);
    return sum;
  }

  CEMENTITE_INLINE GradientProduct& operator=(T value) {
    value_ = value;
    factored_ = false;
    return *this;
  }
  CEMENTITE_INLINE GradientProduct& operator+=(T term) { return *this = value_ + term; }
  CEMENTITE_INLINE GradientProduct& operator-=(T term) { return *this = value_ - term; }
  CEMENTITE_INLINE GradientProduct& operator*=(T factor) {
    value_ *= factor;
    scale_ *= factor;
    return *this;
  }
  CEMENTITE_INLINE GradientProduct& operator/=(T divisor) { return *this *= 1 / divisor; }

  template <Number S>
  CEMENTITE_INLINE friend GradientProduct operator*(GradientProduct a, S s) {
    return a *= static_cast<T>(s);
  }
  template <Number S>
  CEMENTITE_INLINE friend GradientProduct operator*(S s, GradientProduct a) {
    return a * s;
  }
  template <Number S>
  CEMENTITE_INLINE friend GradientProduct operator/(GradientProduct a, S s) {
    return a /= static_cast<T>(s);
  }
  template <int M, class V>
  CEMENTITE_INLINE friend Vec<M, V> operator*(const GradientProduct& a, const Vec<M, V>& b) {
    return a.value_ * b;
  }
  template <int M, class V>
  CEMENTITE_INLINE friend Vec<M, V> operator*(const Vec<M, V>& b, const GradientProduct& a) {
    return a.value_ * b;
  }
  template <int M, class V>
  CEMENTITE_INLINE friend Vec<M, V>& operator*=(Vec<M, V>& b, const GradientProduct& a) {
    return b *= a.value_;
  }
  CEMENTITE_INLINE friend GradientProduct operator-(GradientProduct a) { return a * -1; }

 private:
  Vec<N, T> test_;
  Vec<N, T> trial_;
  T value_;
  T scale_ = 1;
  bool factored_ = true;
};

}  // namespace cementite::detail

namespace cementite {

template <int N, class T>
CEMENTITE_INLINE detail::GradientProduct<N, T> dot(
    const detail::MarkedGradient<detail::test, N, T>& a,
    const detail::MarkedGradient<detail::trial, N, T>& b) {
  return {a, b};
}

template <int N, class T>
CEMENTITE_INLINE detail::GradientProduct<N, T> dot(
    const detail::MarkedGradient<detail::trial, N, T>& a,
    const detail::MarkedGradient<detail::test, N, T>& b) {
  return {b, a};
}

}  // namespace cementite
