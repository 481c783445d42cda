#pragma once

// What a uniformly refined grid keeps of the grid that it came from, for geometric multigrid.

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "cementite/fem/grid/refinement/subdivide.hpp"

namespace cementite::detail {

struct ParentGrid {
  static constexpr int most_children = 10;

  DeviceMesh mesh;
  std::shared_ptr<const LocalPartition> partition;  ///< null on one part
  std::optional<IndexMap> cell_map;                 ///< likewise
  std::shared_ptr<const ParentGrid> parent;         ///< null if `mesh` was not refined

  DeviceArray<Index> cells = {};  ///< [fine cell]: its parent, ascending
  /// [fine cell]: its *place*, the parent's pattern * most_children + its number in that pattern.
  DeviceArray<std::uint16_t> places = {};

  /// Sets `cells` and `places`. `kept` lists the children that the fine grid has, and is null if it
  /// has all.
  void link(const ExecutionSpace& space, const Lineage& lineage, const DeviceArray<Index>* kept);

  /// [place][the child's vertex][the parent's vertex], both padded to 8: the parent's order-1 shape
  /// functions at the child's vertices.
  [[nodiscard]] std::vector<double> vertex_weights() const;
};

/// The patterns that halve the edges of these kinds of cell.
SplitPatterns refinement_patterns(const std::vector<CellKind>& kinds);

/// The grid that `refine` made this one from, without sets, or nothing if there is none. Its nodes
/// lie where those of `fine` lie now.
std::optional<GridBase> parent_grid(const GridBase& fine);

}  // namespace cementite::detail
