#pragma once

// Numbers the nodes and dofs of a dof handler's fields, on the device.

#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"

namespace cementite::detail {

/// Completes the numbering that find_blocks has begun. Collective.
void number_dofs(const GridBase& grid, const std::vector<FieldInfo>& fields, DofOrder order,
                 Numbering& numbering);

/// Gives the old node order(k) the number k. The results go into new arrays, so copies of the old
/// numbering stay valid. `order` is overwritten and becomes one of those arrays.
void renumber(const GridBase& grid, const std::vector<FieldInfo>& fields,
              const DeviceArray<Index>& order, Numbering& numbering);

/// Recomputes the coordinates of the nodes after the grid's nodes have moved.
void update_coordinates(const GridBase& grid, const std::vector<FieldInfo>& fields,
                        const Numbering& numbering);

}  // namespace cementite::detail
