#pragma once

#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"

namespace cementite::detail {

/// Checks the fields and completes their counts. Of the result, only the blocks and the sizes of a
/// cell are set.
Numbering find_blocks(const GridBase& grid, std::vector<FieldInfo>& fields);

}  // namespace cementite::detail
