#pragma once

// The facets at which a cell meets several finer ones.

#include "cementite/fem/grid/adaptivity/hanging.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"
#include "cementite/fem/grid/detail/grid_state.hpp"
#include "cementite/fem/grid/topology.hpp"

namespace cementite::detail {

/// The hanging_entities that are facets, without those at which the grid's nodes are split.
DeviceArray<HangingEntity> hanging_facets(const GridBase& grid);

/// Whether an interior facet is listed from this cell's side: from the finer one, or else from the
/// first in the whole mesh, so that all parts choose alike. `ids` are GridState::global_cells.
CEMENTITE_INLINE bool lists_facet(const TopologyView& topology, const DeviceArray<GlobalIndex>& ids,
                                  Index cell, int facet) {
  const int difference = topology.level_difference(cell, facet);
  return difference != 0 ? difference < 0
                         : precedes(ids, cell, topology.neighbor(cell, facet).cell);
}

/// FinerNeighbors, for kernels.
struct FinerView {
  const HangingEntity* facets = nullptr;
  const Index* offsets = nullptr;
  const Index* entries = nullptr;

  /// Calls `take` with each hanging facet of which `cell` is the coarse cell.
  template <class Take>
  KOKKOS_FUNCTION void for_each(Index cell, const Take& take) const {
    if (offsets == nullptr) return;
    for (Index k = offsets[cell]; k < offsets[cell + 1]; ++k) take(facets[entries[k]]);
  }
};

/// The hanging_facets by their coarse cells. A Topology names only one for each coarse facet.
struct FinerNeighbors {
  DeviceArray<HangingEntity> facets;
  Incidence by_cell;

  [[nodiscard]] FinerView view() const {
    if (facets.size() == 0) return {};
    return {facets.data(), by_cell.offsets.data(), by_cell.entries.data()};
  }
};

FinerNeighbors finer_neighbors(const GridBase& grid);

}  // namespace cementite::detail
