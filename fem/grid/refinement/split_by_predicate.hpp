#pragma once

// split_nodes for groups that a host predicate defines.

#include <algorithm>
#include <functional>

#include "cementite/core/device/arrays.hpp"
#include "cementite/fem/grid/grid.hpp"

namespace cementite::detail {

inline GridBase split_nodes(const GridBase& grid,
                            const std::function<bool(Index, Index)>& same_group) {
  std::vector<Index> firsts;
  std::vector<Index> groups(grid.n_cells());
  for (Index cell = 0; cell < grid.n_cells(); ++cell) {
    const auto found =
        std::ranges::find_if(firsts, [&](Index first) { return same_group(first, cell); });
    groups[cell] = static_cast<Index>(found - firsts.begin());
    if (found == firsts.end()) firsts.push_back(cell);
  }
  return split_nodes(grid, to_device(grid.context().space(), "Cementite::split_nodes", groups));
}

}  // namespace cementite::detail
