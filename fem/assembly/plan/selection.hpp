#pragma once

// Sorts the cells, facets or interfaces of an assembler into groups of like items, each of which
// gets a plan. Selecting is collective: all parts get the same groups, though a group may be empty
// on some parts. The groups on the partition boundary come last.

#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/elements/tables/tables.hpp"

namespace cementite::detail {

/// Items that have the same cell blocks and facet shape, and that lie either all in the interior of
/// the part or all on its partition boundary.
struct Selection {
  Index block = 0;
  Index neighbor_block = -1;  ///< the block of an interface's cell 1, or -1
  int facet_size = 0;         ///< the vertices of each facet, or 0 if the items are cells
  bool whole_block = false;   ///< all of the block's cells in this zone; the lists are then empty
  bool on_partition_boundary = false;  ///< whether the items may have ghost nodes
  GlobalIndex n_global = 0;            ///< items over all parts; for a whole block, in all zones

  /// -1, unless cell 0 of each interface is the coarser one and the item is that piece_of_facet.
  int piece = -1;

  std::vector<Index> cells = {};    ///< [item]
  std::vector<Index> origins = {};  ///< [item]: its position in the caller's list
  std::vector<Index> sides = {};    ///< [item]: its local facet

  std::vector<Index> neighbors = {};       ///< [item]: cell 1 of the interface
  std::vector<Index> neighbor_sides = {};  ///< [item]: an index into the list below

  /// The orientations of cell 1 that occur. Each lists the corners of the interface in that cell,
  /// in the order in which cell 0 has them.
  std::vector<Side> neighbor_reference_sides = {};
};

/// These functions leave out the cells that have no dofs or that add to no owned row. They return
/// at least one selection, which may be empty. They are collective, and all parts throw an
/// InputError if one lists an item that does not exist.
std::vector<Selection> select_all_cells(const DofHandlerBase& dofs);
std::vector<Selection> select_cells(const DofHandlerBase& dofs, const std::vector<Index>& cells);
std::vector<Selection> select_facets(const DofHandlerBase& dofs,
                                     const std::vector<FacetIndex>& facets);

/// If `facets` is null, selects every interior facet, as Topology::facet_skeleton lists it. A
/// listed facet that borders on finer cells gives an item for each of them.
std::vector<Selection> select_interfaces(const DofHandlerBase& dofs,
                                         const std::vector<FacetIndex>* facets);

}  // namespace cementite::detail
