#pragma once

// Sorts what an assembler covers into groups of like items, each of which gets a plan.
// All parts select together and get the same groups, if some empty. Those on the rim come last.

#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/elements/tables/tables.hpp"

namespace cementite::detail {

struct Selection {
  Index block = 0;
  Index neighbor_block = -1;  ///< of an interface's other cell
  int facet_size = 0;         ///< the vertices of each item, if items are facets
  bool whole_block = false;   ///< within its zone; if so, the lists are empty
  bool on_rim = false;        ///< whether its items may have ghost nodes
  GlobalIndex n_global = 0;   ///< its items over all parts; of a whole block, those of all zones

  std::vector<Index> cells = {};
  std::vector<Index> origins = {};  ///< where each item stands in the caller's list
  std::vector<Index> sides = {};    ///< local facets

  std::vector<Index> neighbors = {};
  std::vector<Index> neighbor_sides = {};  ///< in `neighbor_frames`

  /// The other cell's vertices on the facet, in the order that matches this cell's.
  std::vector<Side> neighbor_frames = {};
};

/// Each leaves out the cells that have no dofs or that add to no owned row, and gives at least one
/// selection, if an empty one.
std::vector<Selection> select_all_cells(const DofHandlerBase& dofs);
std::vector<Selection> select_cells(const DofHandlerBase& dofs, const std::vector<Index>& cells);
std::vector<Selection> select_facets(const DofHandlerBase& dofs,
                                     const std::vector<FacetIndex>& facets);

/// With no list, every interior facet, from its lower-numbered cell.
std::vector<Selection> select_interfaces(const DofHandlerBase& dofs,
                                         const std::vector<FacetIndex>* facets);

}  // namespace cementite::detail
