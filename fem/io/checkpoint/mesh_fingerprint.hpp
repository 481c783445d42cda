#pragma once

// A fingerprint of a mesh's geometry and cell numbering, by which a restart detects that a
// checkpoint belongs to another mesh. This header needs no Kokkos.

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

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

/// Keeps the last grid's fingerprint, since the items of a checkpoint mostly share their grid.
class FingerprintCache {
 public:
  /// Collective. The result is part of the checkpoint format, so its definition must never change.
  const MeshFingerprint& of(const GridBase& grid);

 private:
  std::shared_ptr<const GridBase> grid_;
  int coordinates_version_ = 0;
  MeshFingerprint fingerprint_;
};

}  // namespace detail
}  // namespace cementite
