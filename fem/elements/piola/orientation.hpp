#pragma once

// The orientation of a cell's edges and faces. The dofs of an edge or a face element are moments
// in a frame that all cells around the edge or face agree on. A cell's *orientations* say how those
// frames lie in its own: bit e for edge e, and three bits from bit 12 + 3 f for face f. This header
// needs no Kokkos.

#include <cstdint>

#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

using Orientations = std::uint32_t;

inline constexpr int first_face_bit = 12;
inline constexpr int most_orientations = 8;

/// The entity's vertices in the order of its frame. An edge is reversed if its orientation is 1. A
/// face starts at its vertex `orientation / 2`, and is reversed if the orientation is odd.
constexpr ShapeEntity oriented(const ShapeEntity& entity, int orientation) {
  const int n = entity.size;
  const int start = n == 2 ? orientation : orientation / 2;
  ShapeEntity result{n};
  for (int k = 0; k < n; ++k) {
    result.vertices[k] = entity.vertices[(start + (orientation % 2 == 1 ? n - k : k)) % n];
  }
  return result;
}

/// Which shape function a local node has, for each orientation of its edge or face.
struct OrientedNode {
  /// [orientation]: the function's number in a table, negated if the function changes its sign.
  /// Function 0 is zero.
  std::int16_t functions[most_orientations] = {};
  std::int16_t shift = 0;  ///< the orientation is (orientations >> shift) & mask
  std::int16_t mask = 0;
};

}  // namespace cementite::detail
