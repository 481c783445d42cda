#pragma once

// Replaces each cell of a mesh by the children of its split pattern, on the device.

#include <cstdint>

#include "cementite/fem/grid/detail/device_mesh.hpp"
#include "cementite/fem/grid/refinement/pattern_tables.hpp"

namespace cementite::detail {

/// The variant of refinement_pattern with the shortest inner diagonal. That choice keeps tetrahedra
/// from getting flatter with each refinement.
KOKKOS_INLINE_FUNCTION int shortest_diagonal(const GridView& grid, Index cell) {
  double lengths[3] = {};
  for (int d = 0; d < 3; ++d) {
    double x[4];
    for (int v = 0; v < 4; ++v) x[v] = grid.coordinates[GlobalIndex{grid.nodes(cell)[v]} * 3 + d];
    for (int k = 0; k < 3; ++k) {
      const double span = (x[0] - x[1 + (k + 1) % 3]) + (x[1 + k] - x[1 + (k + 2) % 3]);
      lengths[k] += span * span;
    }
  }
  // Nearly equal lengths count as equal. If rounding decided, two parts or two machines could split
  // a cell differently.
  const double enough = min(lengths[0], min(lengths[1], lengths[2])) * (1 + 1e-7);
  return lengths[0] <= enough ? 0 : lengths[1] <= enough ? 1 : 2;
}

/// How the cells of a fine mesh derive from those of a coarse one. Kernels take it by value.
struct Lineage {
  PatternTables tables;
  DeviceArray<std::uint8_t> pattern_numbers = {};  ///< [coarse cell]
  DeviceArray<Index> first_children = {};          ///< [coarse cell + 1]
  DeviceArray<Index> parents = {};                 ///< [fine cell]

  [[nodiscard]] KOKKOS_FUNCTION const PatternTables::Pattern& pattern(Index cell) const {
    return tables.patterns(pattern_numbers(cell));
  }
};

struct Subdivided {
  DeviceMesh mesh;
  Lineage lineage;
};

/// Old nodes keep their numbers, and a cell's children are consecutive. New nodes are numbered in
/// the order in which a loop over the cells and their patterns' points first visits them. Stored
/// checkpoints depend on all these numbers. The caller checks that the result fits an Index.
Subdivided subdivide(const ExecutionSpace& space, const DeviceMesh& coarse,
                     const SplitPatterns& patterns);

}  // namespace cementite::detail
