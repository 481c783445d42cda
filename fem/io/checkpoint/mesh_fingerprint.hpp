#pragma once

// A fingerprint of a mesh's geometry and cell numbering, by which a restart detects that a
// checkpoint belongs to another mesh. This header needs no Kokkos.

#include <algorithm>
#include <array>
#include <cmath>

namespace cementite {

class GridBase;

namespace detail {

/// Pseudo-random projections of the vector of all cells' node coordinates. Unlike a hash, they
/// tolerate the rounding differences between machines and between partitions. A fingerprint of all
/// zeros stands for no mesh, and matches any other.
struct MeshFingerprint {
  std::array<double, 4> projections = {};
  double norm = 0;  ///< the Euclidean norm of that vector

  [[nodiscard]] bool matches(const MeshFingerprint& other) const {
    return norm == 0 || other.norm == 0 ||
           std::ranges::equal(projections, other.projections,
                              [&](double a, double b) { return std::abs(a - b) <= 1e-12 * norm; });
  }
};

/// Collective. The result is part of the checkpoint format, so its definition must never change.
MeshFingerprint fingerprint(const GridBase& grid);

}  // namespace detail
}  // namespace cementite
