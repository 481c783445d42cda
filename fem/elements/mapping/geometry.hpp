#pragma once

// The geometric map x(t) from a reference cell to a cell of the mesh. Each kind of element supplies
// the tangents dx/dt at a point. The inverse Jacobian, the measure and the normal are derived from
// the tangents here.

#include "cementite/core/tensor.hpp"
#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

/// The inverse and the determinant of the Jacobian J = dx/dt at one point.
template <int Dim, class T>
struct Mapping {
  Tensor<Dim, Dim, T> to_reference;  ///< J⁻¹: row d is the spatial gradient of t[d]
  T det;
};

/// Inverts the Jacobian whose columns are the rows of `tangents`.
template <int Dim, class T>
CEMENTITE_INLINE Mapping<Dim, T> invert(const Tensor<Dim, Dim, T>& tangents) {
  const Tensor<Dim, Dim, T> jacobian = transpose(tangents);
  const T determinant = det(jacobian);
  return {adjugate(jacobian) * reciprocal(determinant), determinant};
}

/// Inverts the Jacobian of a cell that may be a line or a surface in space. Unit normals complete
/// the tangents to a basis, so the determinant is the length or area element, and gradients come
/// out tangent to the cell.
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

/// The geometry at a quadrature point of a cell or a facet.
template <int Dim, class T>
struct PointGeometry {
  Tensor<Dim, Dim, T> to_reference;
  Vec<Dim, T> position;
  Vec<Dim, T> normal;  ///< the outward unit normal of a facet; 0 in a cell
  T measure;           ///< dV: the weight times the volume or surface element
  bool valid;          ///< whether det J > 0
};

/// Computes the PointGeometry in the number type S, and rounds it to T. On a facet, `normal` is the
/// reference normal N, scaled by the surface Jacobian of the reference facet. Nanson's formula then
/// gives n dA = det J J⁻ᵀ N weight.
template <class T, bool OnFacet, int Dim, class S>
CEMENTITE_INLINE PointGeometry<Dim, T> map_point(const Vec<Dim, S>& position,
                                                 const Mapping<Dim, S>& mapping, S weight,
                                                 [[maybe_unused]] const Vec<Dim, S>& normal) {
  S measure = mapping.det * weight;
  Vec<Dim, S> outward{};
  if constexpr (OnFacet) {
    outward = dot(normal, mapping.to_reference);
    const S length = norm(outward);
    outward = outward / length;
    measure *= length;
  }
  PointGeometry<Dim, T> point{{},
                              precision_cast<T>(position),
                              precision_cast<T>(outward),
                              static_cast<T>(measure),
                              mapping.det > 0};
  CEMENTITE_UNROLL
  for (int d = 0; d < Dim; ++d) point.to_reference[d] = precision_cast<T>(mapping.to_reference[d]);
  return point;
}

/// The map of a straight-sided cell, as a polynomial in its unit coordinates t: affine on
/// simplices, and multilinear on lines, quadrilaterals and hexahedra. The coefficients are
/// differences of vertices. They are taken in double, so that float stays accurate far from the
/// origin.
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
    origin_ = precision_cast<T>(vertices[origin]);
    CEMENTITE_UNROLL
    for (int d = 0; d < dim; ++d) {
      tangents_[d] = precision_cast<T>(vertices[dim == 2 ? d : d + 1] - vertices[origin]);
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
    // Reorders the vertices from anticlockwise to lexicographic. Differences along each axis then
    // turn the values at the vertices into the coefficients of the monomials.
    CEMENTITE_UNROLL
    for (int m = 0; m < size; ++m) terms[m] = vertices[m ^ (m >> 1 & 1)];
    CEMENTITE_UNROLL
    for (int d = 0; d < dim; ++d) {
      CEMENTITE_UNROLL
      for (int m = 0; m < size; ++m) {
        if (has(m, d)) terms[m] -= terms[m ^ 1 << d];
      }
    }
    CEMENTITE_UNROLL
    for (int m = 0; m < size; ++m) terms_[m] = precision_cast<T>(terms[m]);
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

  // Horner's scheme in the coordinates 0 to D, for the derivative of x(t) with respect to the
  // coordinates whose bits are set in `m`. With m = 0 the result is x(t) itself.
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
