#pragma once

// The first step of numbering: groups the cells into blocks of one kind with the same fields.

#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"

namespace cementite::detail {

/// Checks the fields, and sets their `n_nodes`, `first_node` and `first_dof`. Returns a Numbering
/// in which only the blocks, `nodes_per_cell` and `dofs_per_cell` are set. Collective.
Numbering find_blocks(const GridBase& grid, std::vector<FieldInfo>& fields);

}  // namespace cementite::detail
