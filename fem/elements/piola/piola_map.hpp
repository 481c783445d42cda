#pragma once

// The Piola maps, which take the vector shape functions of edge and face elements from the
// reference cell to a cell of the mesh.

#include "cementite/core/tensor.hpp"
#include "cementite/fem/elements/interpolations.hpp"
#include "cementite/fem/elements/piola/orientation.hpp"

namespace cementite::detail {

/// The components of the derivative that a map preserves: the curl of an edge element, which is a
/// number in 2D, or the divergence of a face element.
template <Piola P, int Dim>
inline constexpr int derivative_size = P == Piola::covariant&& Dim == 3 ? 3 : 1;

/// A vector function at a point. A derivative that is a number stands in the first component.
template <int Dim, class T>
struct VectorJet {
  Vec<Dim, T> value;
  Vec<Dim, T> derivative;
};

/// Maps a function by the inverse Jacobian `to_reference`, whose adjugate is J / det J.
template <Piola P, int Dim, class T>
CEMENTITE_INLINE VectorJet<Dim, T> piola_map(const VectorJet<Dim, T>& reference,
                                             const Tensor<Dim, Dim, T>& to_reference) {
  VectorJet<Dim, T> mapped{};
  mapped.value = P == Piola::covariant ? dot(reference.value, to_reference)
                                       : dot(adjugate(to_reference), reference.value);
  if constexpr (derivative_size<P, Dim> == 3) {
    mapped.derivative = dot(adjugate(to_reference), reference.derivative);
  } else {
    mapped.derivative[0] = det(to_reference) * reference.derivative[0];
  }
  return mapped;
}

/// These refuse a derivative that a field's space does not control.
template <Piola P>
CEMENTITE_INLINE constexpr void require_nodal() {
  static_assert(P == Piola::none,
                "an edge element has a value and a curl, and a face element a value and a "
                "divergence, but neither has a gradient");
}

template <Piola P>
CEMENTITE_INLINE constexpr void require_curl() {
  static_assert(P != Piola::contravariant, "a face element has a divergence, but no curl");
}

template <Piola P>
CEMENTITE_INLINE constexpr void require_divergence() {
  static_assert(P != Piola::covariant, "an edge element has a curl, but no divergence");
}

/// The curl of a vector field with this gradient: a Vec in 3D, and a number in 2D.
template <int Dim, class S>
CEMENTITE_INLINE auto curl_of(const Tensor<Dim, Dim, S>& g) {
  if constexpr (Dim == 3) {
    return Vec<3, S>{g[2][1] - g[1][2], g[0][2] - g[2][0], g[1][0] - g[0][1]};
  } else {
    return g[1][0] - g[0][1];
  }
}

/// A node's orientation in a cell, and the signed number of its function there.
CEMENTITE_INLINE int orientation_of(const OrientedNode& node, Orientations orientations) {
  return static_cast<int>(orientations >> node.shift) & node.mask;
}

CEMENTITE_INLINE int function_of(const OrientedNode& node, Orientations orientations) {
  return node.functions[orientation_of(node, orientations)];
}

}  // namespace cementite::detail
