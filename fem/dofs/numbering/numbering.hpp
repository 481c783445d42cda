#pragma once

#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"

namespace cementite::detail {

/// Numbers the nodes and dofs of the fields, after find_blocks.
void number_dofs(const GridBase& grid, const std::vector<FieldInfo>& fields, DofOrder order,
                 Numbering& numbering);

/// Makes node order(k) node k, in new arrays. It takes `order` for its own.
void renumber(const GridBase& grid, const std::vector<FieldInfo>& fields,
              const DeviceArray<Index>& order, Numbering& numbering);

/// Works out the nodes' coordinates again, from the grid's.
void update_coordinates(const GridBase& grid, const std::vector<FieldInfo>& fields,
                        const Numbering& numbering);

}  // namespace cementite::detail
