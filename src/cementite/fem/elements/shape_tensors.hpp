#pragma once

// The gradients of a vector field's shape functions. They are tensors like any other, but
// remember that only one component is not zero, which spares ddot most of its work.

#include "cementite/core/tensor.hpp"

namespace cementite {
namespace detail {

/// A tensor that cannot be changed in place, since what it remembers would go stale.
template <int C, int D, class T>
struct OneRowTensor : Tensor<C, D, T> {
  int component;
  Vec<D, T> row;

  CEMENTITE_INLINE OneRowTensor(int c, const Vec<D, T>& gradient)
      : Tensor<C, D, T>{}, component(c), row(gradient) {
    CEMENTITE_UNROLL
    for (int i = 0; i < C; ++i) {
      if (i == c) this->components[i] = gradient;
    }
  }

  CEMENTITE_INLINE const Vec<D, T>& operator[](int i) const { return this->components[i]; }
  void operator+=(const Tensor<C, D, T>&) = delete;
  void operator-=(const Tensor<C, D, T>&) = delete;
  void operator*=(double) = delete;
};

/// Row `component` is `row`.
template <int C, int D, class T>
struct ShapeGradient : OneRowTensor<C, D, T> {
  CEMENTITE_INLINE ShapeGradient(int c, const Vec<D, T>& gradient)
      : OneRowTensor<C, D, T>(c, gradient) {}
};

/// The symmetric part of a ShapeGradient.
template <int D, class T>
struct ShapeStrain : OneRowTensor<D, D, T> {
  CEMENTITE_INLINE ShapeStrain(int c, const Vec<D, T>& gradient)
      : OneRowTensor<D, D, T>(c, gradient) {
    CEMENTITE_UNROLL
    for (int i = 0; i < D; ++i) {
      CEMENTITE_UNROLL
      for (int j = 0; j < D; ++j) {
        if (i == c && j != c) this->components[i][j] = this->components[j][i] = gradient[j] / 2;
      }
    }
  }
};

}  // namespace detail

template <int C, int D, class T>
CEMENTITE_INLINE T ddot(const Tensor<C, D, T>& a, const detail::ShapeGradient<C, D, T>& b) {
  return dot(a[b.component], b.row);
}

template <int C, int D, class T>
CEMENTITE_INLINE T ddot(const detail::ShapeGradient<C, D, T>& a, const Tensor<C, D, T>& b) {
  return dot(a.row, b[a.component]);
}

template <int C, int D, class T>
CEMENTITE_INLINE T ddot(const detail::ShapeGradient<C, D, T>& a,
                        const detail::ShapeGradient<C, D, T>& b) {
  return a.component == b.component ? dot(a.row, b.row) : T(0);
}

template <int D, class T>
CEMENTITE_INLINE T ddot(const detail::ShapeStrain<D, T>& a, const detail::ShapeStrain<D, T>& b) {
  const Vec<D, T> half = T(0.5) * a.row;
  const T crossed = half[b.component] * b.row[a.component];
  return a.component == b.component ? dot(half, b.row) + crossed : crossed;
}

}  // namespace cementite
