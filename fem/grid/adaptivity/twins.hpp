#pragma once

// The twin of a node on one side of a periodic pair is its partner on the other. Names are linear,
// so the twins of a facet's vertices name the twin of every point on it.

#include "cementite/fem/grid/adaptivity/forest.hpp"

namespace cementite::detail {

/// Kernels take it by value.
struct Twins {
  Twins() = default;

  /// Matches the grid's periodic sides. The call is collective.
  Twins(const GridBase& grid, const Forest& forest);

  /// Side 2 k is the mirror of pair k, and side 2 k + 1 its image.
  int n_sides = 0;
  Index n_nodes = 0;
  DeviceArray<Name> names;       ///< [side][node]; empty off that side
  DeviceArray<double> matrices;  ///< [pair][3][3], as in PeriodicSides

  [[nodiscard]] KOKKOS_FUNCTION const Name* of_side(int side) const {
    return names.data() + GlobalIndex{side} * n_nodes;
  }

  /// The twin of the point with these weights in a cell, or an empty name.
  [[nodiscard]] KOKKOS_FUNCTION Name at(const ForestView& view, int side, Index cell,
                                        std::uint64_t weights) const {
    for (int v = 0; v < 8; ++v) {
      if ((weights >> 8 * v & 0xFFU) != 0 && of_side(side)[view.grid.nodes(cell)[v]].empty())
        return {};
    }
    return view.name_at(cell, weights, of_side(side));
  }

  [[nodiscard]] KOKKOS_FUNCTION bool has_twin(Index node) const {
    for (int side = 0; side < n_sides; ++side) {
      if (!of_side(side)[node].empty()) return true;
    }
    return false;
  }
};

/// The names of all parts that are not empty. The call is collective.
DeviceArray<Name> share_names(const Context& context, const DeviceArray<Name>& names);

/// The twins of the centres of all facets that the listed cells have on periodic sides, from all
/// parts. The call is collective.
DeviceArray<Name> twins_of_facets(const Context& context, const ForestView& view,
                                  const Twins& twins, const DeviceArray<Index>& cells);

/// Equal weights for the vertices of a facet. They need not add up to 1 in order to name it.
CEMENTITE_INLINE std::uint64_t facet_center(const KindTable& kind, int facet) {
  std::uint64_t weights = 0;
  for (int v = 0; v < 8; ++v) weights |= std::uint64_t{kind.facets[facet] >> v & 1U} << 8 * v;
  return weights;
}

/// Whether the table holds the centre of one of a cell's facets.
CEMENTITE_INLINE bool has_facet_in(const ForestView& view, const NameTable& centers, Index cell) {
  for (int facet = 0; centers.size() > 0 && facet < view.kind(cell).n_facets; ++facet) {
    if (centers.find(view.name_at(cell, facet_center(view.kind(cell), facet))) >= 0) return true;
  }
  return false;
}

}  // namespace cementite::detail
