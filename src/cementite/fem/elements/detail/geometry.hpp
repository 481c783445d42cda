#pragma once

#include "cementite/core/tensor.hpp"
#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

/// The map from unit coordinates to a cell, at one point.
template <int Dim, class T>
struct Mapping {
  Tensor<Dim, Dim, T> to_unit;  ///< the inverse Jacobian
  T det;
};

/// From the derivatives of position along each unit coordinate: the Jacobian's columns.
template <int Dim, class T>
CEMENTITE_INLINE Mapping<Dim, T> invert(const Tensor<Dim, Dim, T>& tangents) {
  const Tensor<Dim, Dim, T> jacobian = transpose(tangents);
  const T determinant = det(jacobian);
  return {adjugate(jacobian) * reciprocal(determinant), determinant};
}

/// A straight-sided cell as a polynomial of its unit coordinates. Its coefficients are differences
/// of vertices, taken in double, so that float keeps its digits far from the origin.
template <class Cell, class T, bool Affine = Cell::simplex>
class Geometry;

template <class Cell, class T>
class Geometry<Cell, T, true> {
  static constexpr int dim = Cell::dim;

 public:
  Geometry() = default;

  CEMENTITE_INLINE explicit Geometry(const Vec<dim>* vertices) {
    // A triangle's origin is its last vertex, and a tetrahedron's its first.
    constexpr int origin = dim == 2 ? 2 : 0;
    origin_ = convert<T>(vertices[origin]);
    CEMENTITE_UNROLL
    for (int d = 0; d < dim; ++d) {
      tangents_[d] = convert<T>(vertices[dim == 2 ? d : d + 1] - vertices[origin]);
    }
    mapping_ = invert(tangents_);
  }

  [[nodiscard]] CEMENTITE_INLINE Vec<dim, T> position(const Vec<dim, T>& t) const {
    return origin_ + dot(t, tangents_);
  }
  [[nodiscard]] CEMENTITE_INLINE Mapping<dim, T> mapping(const Vec<dim, T>&) const {
    return mapping_;
  }

 private:
  Vec<dim, T> origin_;
  Tensor<dim, dim, T> tangents_;
  Mapping<dim, T> mapping_;
};

template <class Cell, class T>
class Geometry<Cell, T, false> {
  static constexpr int dim = Cell::dim;
  static constexpr int size = 1 << dim;

 public:
  Geometry() = default;

  CEMENTITE_INLINE explicit Geometry(const Vec<dim>* vertices) {
    Vec<dim> terms[size];
    CEMENTITE_UNROLL
    for (int m = 0; m < size; ++m) terms[m] = vertices[m ^ (m >> 1 & 1)];  // they run round a face
    CEMENTITE_UNROLL
    for (int d = 0; d < dim; ++d) {
      CEMENTITE_UNROLL
      for (int m = 0; m < size; ++m) {
        if (has(m, d)) terms[m] -= terms[m ^ 1 << d];
      }
    }
    CEMENTITE_UNROLL
    for (int m = 0; m < size; ++m) terms_[m] = convert<T>(terms[m]);
  }

  [[nodiscard]] CEMENTITE_INLINE Vec<dim, T> position(const Vec<dim, T>& t) const {
    return horner<dim - 1>(t, 0);
  }

  [[nodiscard]] CEMENTITE_INLINE Mapping<dim, T> mapping(const Vec<dim, T>& t) const {
    Tensor<dim, dim, T> tangents{};
    CEMENTITE_UNROLL
    for (int d = 0; d < dim; ++d) tangents[d] = horner<dim - 1>(t, 1 << d);
    return invert(tangents);
  }

 private:
  CEMENTITE_INLINE static bool has(int m, int d) { return (m >> d & 1) != 0; }

  // Sums the terms that hold the coordinates in `m`, divided by those, over coordinates 0 to D.
  template <int D>
  [[nodiscard]] CEMENTITE_INLINE Vec<dim, T> horner(const Vec<dim, T>& t, int m) const {
    if constexpr (D < 0) {
      return terms_[m];
    } else {
      if (has(m, D)) return horner<D - 1>(t, m);
      return horner<D - 1>(t, m) + t[D] * horner<D - 1>(t, m | 1 << D);
    }
  }

  Vec<dim, T> terms_[size];  // terms_[m] multiplies the product of t[d] over the bits d of m
};

}  // namespace cementite::detail
