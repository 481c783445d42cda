#pragma once

// How `adapt` splits the cells of a grid, as tables for kernels: by bisection if all are simplices,
// and otherwise by the patterns of uniform refinement.

#include <cstdint>
#include <vector>

#include "cementite/fem/grid/adaptivity/adaptation.hpp"
#include "cementite/fem/grid/refinement/pattern_tables.hpp"

namespace cementite::detail {

/// The mask of the vertices that have a weight, given a byte for each as in Subcell.
CEMENTITE_INLINE unsigned support_of(std::uint64_t weights) {
  unsigned mask = 0;
  for (int v = 0; v < 8; ++v) mask |= ((weights >> 8 * v & 0xFFU) != 0 ? 1U : 0U) << v;
  return mask;
}

/// A kind of cell. Weights have a byte for each vertex, as in Subcell.
struct KindTable {
  int n_vertices = 0, n_nodes = 0, n_facets = 0, n_middles = 0;
  std::uint64_t nodes[27] = {};
  std::uint64_t middles[18] = {};  ///< the new vertices on its edges and faces
  std::uint8_t facets[6] = {};     ///< masks of vertices

  /// [variant of the pattern], in SplitRules::child_kinds
  PatternTables::Slice children[PatternTables::most_variants] = {};

  /// The facet that holds all vertices of a mask, or -1.
  [[nodiscard]] CEMENTITE_INLINE int facet_with(unsigned vertices) const {
    for (int facet = 0; facet < n_facets; ++facet) {
      if ((vertices & ~unsigned{facets[facet]}) == 0) return facet;
    }
    return -1;
  }
};

/// The mask of the ancestor's vertices that span some vertices of a subcell.
CEMENTITE_INLINE unsigned support_of(const Subcell& cell, unsigned vertices) {
  std::uint64_t weights = 0;
  for (int v = 0; v < 8; ++v) weights |= (vertices >> v & 1U) != 0 ? cell.vertices[v] : 0;
  return support_of(weights);
}

/// The grid's kinds, followed by those that only children have.
std::vector<CellKind> kinds_with_children(const std::vector<CellKind>& kinds);

/// Kernels take it by value. Kinds are numbered as by kinds_with_children.
struct SplitRules {
  explicit SplitRules(const GridBase& grid);

  bool bisects = false;
  bool only_boxes = false;  ///< all cells are quadrilaterals or hexahedra
  int digit_bits = 1;       ///< what one level adds to CellHistory::path
  int max_level = 0;        ///< what paths and names can tell apart
  DeviceArray<KindTable> kinds;
  DeviceArray<std::uint8_t> child_kinds;  ///< as Descents::children
  Descents descents;
};

}  // namespace cementite::detail
