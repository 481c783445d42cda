#pragma once

// The map from a reference cell to a cell of the mesh. Formulas, tables and monomials each give the
// tangents at a point; all else follows from them here.

#include "cementite/core/tensor.hpp"
#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

/// The derivative of the map, at one point.
template <int Dim, class T>
struct Mapping {
  Tensor<Dim, Dim, T> to_reference;  ///< the inverse Jacobian
  T det;
};

/// From the derivatives of position along each reference coordinate: the Jacobian's columns.
template <int Dim, class T>
CEMENTITE_INLINE Mapping<Dim, T> invert(const Tensor<Dim, Dim, T>& tangents) {
  const Tensor<Dim, Dim, T> jacobian = transpose(tangents);
  const T determinant = det(jacobian);
  return {adjugate(jacobian) * reciprocal(determinant), determinant};
}

/// The same for a cell that may be a line or a surface in space. Its unit normals serve as further
/// tangents, so the determinant is its length or area, and gradients come out tangential.
template <int Dim>
CEMENTITE_INLINE Mapping<Dim, double> invert(Tensor<Dim, Dim> tangents, int cell_dim) {
  const Vec<Dim> t = tangents[0];
  if constexpr (Dim == 2) {
    if (cell_dim == 1) tangents[1] = Vec<2>{-t[1], t[0]} / norm(t);
  } else if constexpr (Dim == 3) {
    if (cell_dim == 1) {
      const Vec<3> across = abs(t[0]) > abs(t[2]) ? Vec<3>{-t[1], t[0], 0} : Vec<3>{0, -t[2], t[1]};
      tangents[1] = across / norm(across);
    }
    if (cell_dim < 3) tangents[2] = cross(t, tangents[1]) / norm(cross(t, tangents[1]));
  }
  return invert(tangents);
}

/// A quadrature point's image in a cell.
template <int Dim, class T>
struct PointGeometry {
  Tensor<Dim, Dim, T> to_reference;
  Vec<Dim, T> position;
  Vec<Dim, T> normal;
  T measure;
  bool valid;
};

/// On a facet, `normal` is that of the reference cell, as long as the facet is stretched there.
template <class T, bool OnFacet, int Dim, class S>
CEMENTITE_INLINE PointGeometry<Dim, T> map_point(const Vec<Dim, S>& position,
                                                 const Mapping<Dim, S>& mapping, S weight,
                                                 [[maybe_unused]] const Vec<Dim, S>& normal) {
  S measure = mapping.det * weight;
  Vec<Dim, S> outward{};
  if constexpr (OnFacet) {  // Nanson's formula
    outward = dot(normal, mapping.to_reference);
    const S length = norm(outward);
    outward = outward / length;
    measure *= length;
  }
  PointGeometry<Dim, T> point{
      {}, convert<T>(position), convert<T>(outward), static_cast<T>(measure), mapping.det > 0};
  CEMENTITE_UNROLL
  for (int d = 0; d < Dim; ++d) point.to_reference[d] = convert<T>(mapping.to_reference[d]);
  return point;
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
