#pragma once

// Tells meshes apart by where the nodes of each cell lie. This header needs no Kokkos.

#include <algorithm>
#include <array>
#include <cmath>

namespace cementite {

class GridBase;

namespace detail {

/// Random projections of all cells' coordinates. Unlike a hash, they bear the rounding in which two
/// machines or two partitions may differ. All zeros stand for no mesh, and match any.
struct MeshFingerprint {
  std::array<double, 4> projections = {};
  double norm = 0;  ///< of those coordinates

  [[nodiscard]] bool matches(const MeshFingerprint& other) const {
    return norm == 0 || other.norm == 0 ||
           std::ranges::equal(projections, other.projections,
                              [&](double a, double b) { return std::abs(a - b) <= 1e-12 * norm; });
  }
};

/// All parts call it together. Checkpoints hold it, so it must never change.
MeshFingerprint fingerprint(const GridBase& grid);

}  // namespace detail
}  // namespace cementite
