#pragma once

// The refinement trees of an adapted grid. Each cell of the initial grid is the root of a tree.
// Only the leaves are stored, each with its path, and their global numbers follow the order of the
// trees.

#include <cstdint>

#include "cementite/fem/grid/adaptivity/names.hpp"
#include "cementite/fem/grid/adaptivity/split_rules.hpp"

namespace cementite::detail {

/// Checkpoints store these bytes.
struct CellHistory {
  static constexpr int path_bits = 128;

  /// A digit for each level, the last one lowest. It is the child's number, plus 8 times the
  /// variant of a tetrahedron's pattern, or plus 18 for the tetrahedra in a pyramid.
  std::uint64_t path[2] = {};
  GlobalIndex root = 0;
  SimplexMarking root_marking = {}, marking = {};
  std::int32_t level = 0;

  CEMENTITE_INLINE void descend(int digit, int bits) {
    path[1] = path[1] << bits | path[0] >> (64 - bits);
    path[0] = path[0] << bits | static_cast<std::uint64_t>(digit);
    ++level;
  }

  /// Leaves the marking as it is.
  CEMENTITE_INLINE void ascend(int bits) {
    path[0] = path[0] >> bits | path[1] << (64 - bits);
    path[1] >>= bits;
    --level;
  }

  [[nodiscard]] CEMENTITE_INLINE int last_digit(int bits) const {
    return static_cast<int>(path[0] & ((1U << bits) - 1));
  }

  /// The cell's number among its parent's children.
  [[nodiscard]] CEMENTITE_INLINE int position(int bits) const {
    const int digit = last_digit(bits);
    return digit >= 24 ? digit - 18 : digit % 8;
  }

  /// The marking of a bisected cell's parent, by replaying the path.
  [[nodiscard]] CEMENTITE_INLINE SimplexMarking parent_marking(int n_vertices) const {
    SimplexMarking found = root_marking;
    for (int bit = level - 1; bit > 0; --bit)
      found = found.child(static_cast<int>(path[bit / 64] >> bit % 64 & 1U), n_vertices);
    return found;
  }

  [[nodiscard]] CEMENTITE_INLINE bool same_place(const CellHistory& other) const {
    return root == other.root && level == other.level && path[0] == other.path[0] &&
           path[1] == other.path[1];
  }
};

struct Forest {
  DeviceArray<CellHistory> cells = {};
  DeviceArray<Name> names = {};  ///< [node]
};

/// A grid with its forest and its rules, for kernels.
struct ForestView {
  GridView grid;
  Forest forest;
  SplitRules rules;

  [[nodiscard]] KOKKOS_FUNCTION const KindTable& kind(Index cell) const {
    return rules.kinds(grid.kind_number(cell));
  }
  [[nodiscard]] KOKKOS_FUNCTION int level(Index cell) const { return forest.cells(cell).level; }

  /// The name of the point with these weights in a cell, given a name for each node.
  [[nodiscard]] KOKKOS_FUNCTION Name name_at(Index cell, std::uint64_t weights,
                                             const Name* names) const {
    Name name;
    for (int v = 0; weights != 0; ++v, weights >>= 8U) {
      if ((weights & 0xFFU) != 0) name.add(names[grid.nodes(cell)[v]], weights & 0xFFU);
    }
    return name;
  }
  [[nodiscard]] KOKKOS_FUNCTION Name name_at(Index cell, std::uint64_t weights) const {
    return name_at(cell, weights, forest.names.data());
  }
};

/// The grid's forest or, if it has none, one in which each cell is a root. The refinement edges of
/// roots are yet to be chosen. The call is collective.
ForestView forest_of(const GridBase& grid);

/// [node]: the highest level of the cells that have it as a vertex.
DeviceArray<int> highest_levels(const GridBase& grid, const ForestView& view);

}  // namespace cementite::detail
