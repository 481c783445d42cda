#pragma once

// The gradients of a vector field's shape functions. Such a function has one nonzero component, so
// its gradient has one nonzero row. These types are ordinary tensors that also record that row,
// which spares `ddot` most of its work.

#include "cementite/fem/elements/mapping/gradient_product.hpp"

namespace cementite {
namespace detail {

/// Returns values[k]. A GPU takes it by conditional moves, since indexing with a k that is not a
/// constant would move the array from registers to local memory.
template <int N, class V>
CEMENTITE_INLINE V select(const V (&values)[N], int k) {
  if (!on_gpu) return values[k];
  V result = values[0];
  CEMENTITE_UNROLL
  for (int n = 1; n < N; ++n) {
    if constexpr (Number<V>) {
      const V candidate = values[n];
      result = n == k ? candidate : result;
    } else {
      CEMENTITE_UNROLL
      for (int d = 0; d < int{sizeof(V) / sizeof(result[0])}; ++d) {
        const auto candidate = values[n][d];
        result[d] = n == k ? candidate : result[d];
      }
    }
  }
  return result;
}

/// A tensor that was built from the gradient `row` of one component. It cannot be changed in place,
/// because `component` and `row` would then no longer describe it.
template <int C, int D, class T>
struct OneRowTensor : Tensor<C, D, T> {
  int component;
  Vec<D, T> row;

  CEMENTITE_INLINE OneRowTensor(int c, const Vec<D, T>& gradient)
      : Tensor<C, D, T>{}, component(c), row(gradient) {
    CEMENTITE_UNROLL
    for (int k = 0; k < C * D; ++k) {
      const T entry = gradient[k % D];
      this->components[k / D][k % D] = k / D == c ? entry : T(0);
    }
  }

  CEMENTITE_INLINE const Vec<D, T>& operator[](int i) const { return this->components[i]; }
  void operator+=(const Tensor<C, D, T>&) = delete;
  void operator-=(const Tensor<C, D, T>&) = delete;
  void operator*=(double) = delete;
};

/// The gradient e_c ⊗ ∇N of a vector shape function. For a `Trial` function, `ddot` with a tensor
/// returns a GradientProduct.
template <int C, int D, class T, bool Trial>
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
      for (int j = 0; j < i; ++j) {
        // A sum of two selects, because nvcc may compile nested selects into branches. The neutral
        // term is -0, because IEEE arithmetic lets a compiler drop x + -0 but not x + 0.
        const T first = gradient[i] / 2, second = gradient[j] / 2;
        this->components[i][j] = this->components[j][i] =
            (j == c ? first : -T(0)) + (i == c ? second : -T(0));
      }
    }
  }
};

}  // namespace detail

/// The double contraction with a shape gradient, which needs only one row of `a`. For a trial
/// function the result is a proxy that acts as a number.
template <int C, int D, class T, bool Trial>
CEMENTITE_INLINE auto ddot(const Tensor<C, D, T>& a,
                           const detail::ShapeGradient<C, D, T, Trial>& b) {
  const detail::GradientProduct<D, T> product(detail::select(a.components, b.component), b.row);
  return std::conditional_t<Trial, decltype(product), T>(product);
}

template <int C, int D, class T, bool Trial>
CEMENTITE_INLINE auto ddot(const detail::ShapeGradient<C, D, T, Trial>& a,
                           const Tensor<C, D, T>& b) {
  return ddot(b, a);
}

template <int C, int D, class T, bool TrialA, bool TrialB>
CEMENTITE_INLINE T ddot(const detail::ShapeGradient<C, D, T, TrialA>& a,
                        const detail::ShapeGradient<C, D, T, TrialB>& b) {
  return a.component == b.component ? dot(a.row, b.row) : T(0);
}

/// sym(e_c ⊗ g) : sym(e_d ⊗ h) = (δ_cd g · h + g_d h_c) / 2.
template <int D, class T>
CEMENTITE_INLINE T ddot(const detail::ShapeStrain<D, T>& a, const detail::ShapeStrain<D, T>& b) {
  const Vec<D, T> half = T(0.5) * a.row;
  const T crossed =
      detail::select(half.components, b.component) * detail::select(b.row.components, a.component);
  const T both = dot(half, b.row) + crossed;
  return a.component == b.component ? both : crossed;
}

/// For a symmetric A, A : G = A : sym(G), so one overload serves a gradient and its symmetric part.
template <int D, class T>
CEMENTITE_INLINE T ddot(const SymmetricTensor<D, T>& a, const detail::OneRowTensor<D, D, T>& b) {
  return dot(detail::select(to_full(a).components, b.component), b.row);
}

template <int D, class T>
CEMENTITE_INLINE T ddot(const detail::OneRowTensor<D, D, T>& a, const SymmetricTensor<D, T>& b) {
  return ddot(b, a);
}

}  // namespace cementite
