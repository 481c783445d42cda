#pragma once

// Finds the orientations of the cells' edges and faces, on the device.

#include <vector>

#include "cementite/fem/dofs/dof_handler_base.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"

namespace cementite::detail {

/// Returns Numbering::orientations, for the edges and faces on which the fields have moments.
/// `incidence` is that of the grid's nodes. Collective.
///
/// The lowest cell of the whole mesh that has an edge or a face gives it its frame, by the order in
/// which it lists the vertices. The dofs then mean the same on any number of parts and after the
/// nodes have moved. Stored checkpoints depend on this rule.
DeviceArray<Orientations> orient(const GridBase& grid, const std::vector<FieldInfo>& fields,
                                 const Incidence& incidence);

}  // namespace cementite::detail
