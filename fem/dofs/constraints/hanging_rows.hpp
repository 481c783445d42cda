#pragma once

// The hanging nodes of a handler as constraints on its owned dofs. The handler must have some.

#include <cstdint>

#include "cementite/fem/dofs/constraints/hanging_nodes.hpp"
#include "cementite/fem/dofs/multi_point/elimination.hpp"

namespace cementite::detail {

/// The rows on the host, in global numbers and ascending, for elimination with other constraints.
MpcList hanging_rows(const DofHandlerBase& dofs);

/// The arrays of a ResolvedConstraints. A term's dof is numbered as in FetchedValues.
struct ConstraintArrays {
  DeviceArray<Index> offsets;  ///< [local dof + 1], into `terms`
  DeviceArray<AffineTerm> terms;

  /// The owned dependent dofs and, in CSR, the terms of their g: prescribed masters and constants.
  DeviceArray<Index> dofs;
  DeviceArray<Index> source_offsets;  ///< [owned dependent dof + 1]
  DeviceArray<AffineTerm> sources;
};

/// Builds them on the device, for a handler with no other multi-point constraints. The remote dofs
/// are the handler's ghosts. `prescribed` is [local dof], and is 0 on the hanging dofs.
ConstraintArrays hanging_arrays(const DofHandlerBase& dofs,
                                const DeviceArray<std::uint8_t>& prescribed);

}  // namespace cementite::detail
