#pragma once

// The nodes of cells after condensation, in which each hanging node gives way to its masters.

#include "cementite/fem/dofs/dof_handler_base.hpp"

namespace cementite::detail {

struct CondensedCells {
  DeviceArray<Index> nodes;  ///< [cell][width], ascending and then padded with `no_node`
  int width = 0;
};

/// Those of the owned cells that have hanging nodes. The handler must have hanging dofs.
CondensedCells condensed_cells(const DofHandlerBase& dofs);

}  // namespace cementite::detail
