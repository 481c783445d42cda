#pragma once

// Decides which nodes a part owns, and finds the global numbers of its ghosts. Both functions take
// a numbering whose cells are still in the grid's order, and return the old node numbers in a new
// order.

#include "cementite/fem/dofs/dof_handler_base.hpp"

namespace cementite::detail {

/// Puts the owned nodes first, and sets `n_owned_nodes`. A node belongs to the lowest part that
/// owns a cell with that node.
DeviceArray<Index> owned_first(const GridBase& grid, Numbering& numbering);

/// Keeps the order of the owned nodes, and sorts the ghosts by global number. Needs `first_dofs`,
/// and sets `ghost_nodes`. Collective.
DeviceArray<Index> order_ghosts(const GridBase& grid, Numbering& numbering);

}  // namespace cementite::detail
