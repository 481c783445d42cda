#pragma once

// Replaces each cell of a mesh by the children of its split pattern, on the device.

#include <cstdint>

#include "cementite/fem/grid/detail/device_mesh.hpp"
#include "cementite/fem/grid/refinement/pattern_tables.hpp"

namespace cementite::detail {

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
