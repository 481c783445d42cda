#pragma once

// The siblings of a cell, and the decision which families of siblings are merged.

#include <cstdint>

#include "cementite/fem/grid/adaptivity/closure.hpp"
#include "cementite/fem/grid/refinement/inherit_sets.hpp"

namespace cementite::detail {

/// The children of one cell. The first has its parent's kind.
struct Siblings {
  static constexpr int most = 10;

  int size = 0;
  Descent first = 0;            ///< of the first child; those of the others follow it
  SimplexMarking marking = {};  ///< the parent's
};

/// Finds siblings by their global numbers, which are consecutive. They all touch, so a part that
/// owns one holds the others. Kernels take it by value.
struct Families {
  Families(const GridBase& grid, const ForestView& forest);

  ForestView view;
  Index n_cells;
  DeviceArray<GlobalIndex> ids;  ///< as GridState::global_cells
  NameTable by_id;

  [[nodiscard]] KOKKOS_FUNCTION int position(Index cell) const {
    return view.forest.cells(cell).position(view.rules.digit_bits);
  }

  /// The cell that follows by `offset` in the whole mesh, or -1 if this part lacks it.
  [[nodiscard]] KOKKOS_FUNCTION Index after(Index cell, int offset) const {
    if (ids.size() > 0) return by_id.find(Name::of(ids(cell) + offset));
    return cell + offset >= 0 && cell + offset < n_cells ? cell + offset : -1;
  }

  [[nodiscard]] KOKKOS_FUNCTION Siblings of_first(Index first) const {
    const CellHistory& history = view.forest.cells(first);
    if (view.rules.bisects) {
      const SimplexMarking marking = history.parent_marking(view.rules.descents.n_vertices);
      return {2, bisected(marking, 2), marking};
    }
    const PatternTables::Slice children =
        view.kind(first).children[history.last_digit(view.rules.digit_bits) / 8];
    return {children.size, static_cast<Descent>(children.first) + 1};
  }

  /// The weights of a child's node in its parent.
  [[nodiscard]] KOKKOS_FUNCTION std::uint64_t in_parent(Index child, const Subcell& place,
                                                        int node) const {
    // Both factors are multiples of 8 / 64, so no byte overflows.
    std::uint64_t sum = 0;
    for (int v = 0; v < view.kind(child).n_vertices; ++v)
      sum += (view.kind(child).nodes[node] >> 8 * v & 0xFFU) / 8 * (place.vertices[v] / 8);
    return sum;
  }

  /// Writes the parent's nodes, each of which is a node of some child.
  KOKKOS_FUNCTION void parent_nodes(Index first, const Siblings& family, Index* nodes) const {
    const KindTable& parent = view.kind(first);
    for (int k = 0; k < family.size; ++k) {
      const Index child = after(first, k);
      const Subcell place = view.rules.descents(family.first + k);
      for (int n = 0; n < view.kind(child).n_nodes; ++n) {
        const std::uint64_t weights = in_parent(child, place, n);
        for (int m = 0; m < parent.n_nodes; ++m) {
          if (parent.nodes[m] == weights) nodes[m] = view.grid.nodes(child)[n];
        }
      }
    }
  }
};

/// [cell], ghosts included: 1 if it is merged with its siblings. The array is empty if no part
/// merges any. `boundary` is what find_boundary_sets gives. The call is collective.
DeviceArray<std::uint8_t> choose_merges(const GridBase& grid, const Families& families,
                                        const Twins& twins, const CellDataView<const Mark>& marks,
                                        const DeviceArray<SplitTree>& trees,
                                        const LabelledMesh& labelled, const BoundarySets& boundary);

}  // namespace cementite::detail
