#pragma once

// Which nodes a part owns, and what their owners call the others. Both functions take a numbering
// whose cells are still in the grid's order, and return the nodes in a new order.

#include "cementite/fem/dofs/dof_handler_base.hpp"

namespace cementite::detail {

/// A node is owned by the lowest part that has it in a cell of its own. Sets `n_owned_nodes`.
DeviceArray<Index> owned_first(const GridBase& grid, Numbering& numbering);

/// Leaves the owned nodes as they are, and sorts the ghosts by their global numbers. Needs
/// `first_dofs`, and sets `ghost_nodes`. All parts call it together.
DeviceArray<Index> order_ghosts(const GridBase& grid, Numbering& numbering);

}  // namespace cementite::detail
