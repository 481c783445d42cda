#pragma once

#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"

namespace cementite::detail {

/// Numbers the nodes and dofs of the fields, whose FieldInfo is complete.
Numbering number_dofs(const GridBase& grid, const std::vector<FieldInfo>& fields, DofOrder order);

/// Works out the nodes' coordinates again, from the grid's.
void update_coordinates(const GridBase& grid, const std::vector<FieldInfo>& fields,
                        const Numbering& numbering);

}  // namespace cementite::detail
