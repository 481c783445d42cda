#pragma once

// Lists of facets, and the nodes on them, on the device.

#include <cstdint>
#include <vector>

#include "cementite/fem/grid/detail/device_mesh.hpp"

namespace cementite::detail {

/// The local nodes on each facet of some kinds of cell, as bit masks for a kernel.
class FacetNodeMasks {
 public:
  static constexpr int most_facets = 6;

  FacetNodeMasks(const ExecutionSpace& space, const std::vector<CellKind>& kinds);

  /// The mask is 0 if the kind has no such facet.
  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t of(int kind_number, int facet) const {
    return masks_(kind_number * most_facets + facet);
  }

  /// The mask of the facets all of whose nodes are in the mask `nodes`.
  [[nodiscard]] KOKKOS_FUNCTION unsigned covered(int kind_number, std::uint32_t nodes) const {
    unsigned facets = 0;
    for (int facet = 0; facet < most_facets; ++facet) {
      const std::uint32_t mask = of(kind_number, facet);
      if (mask != 0 && (mask & ~nodes) == 0) facets |= 1U << facet;
    }
    return facets;
  }

 private:
  DeviceArray<std::uint32_t> masks_;
};

/// Lists facet f of cell k if bit f of `masks(k)` is set, in ascending order. If `cells` is given,
/// `masks(k)` belongs to `cells(k)`.
DeviceArray<FacetIndex> list_masked_facets(const ExecutionSpace& space,
                                           const DeviceArray<std::uint8_t>& masks,
                                           const DeviceArray<Index>& cells = {});

/// [node + 1], as list_marked takes it: 1 for the nodes on these facets, and otherwise 0.
DeviceArray<Index> mark_facet_nodes(const ExecutionSpace& space, const DeviceMesh& mesh,
                                    const DeviceArray<FacetIndex>& facets);

}  // namespace cementite::detail
