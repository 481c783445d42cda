#pragma once

// The sign of each cell's Jacobian determinant, on the host. Needs no Kokkos.

#include <functional>
#include <string>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// Names a cell in a message.
using DescribeCell = std::function<std::string(Index)>;

/// Throws on a cell in which the Jacobian changes sign.
void refuse_tangled_cells(const MeshData& mesh, const DescribeCell& describe);

/// The cells whose Jacobian is negative, ascending. Embedded cells have no sign. It throws on a
/// cell that is collapsed, flat or tangled.
std::vector<Index> inverted_cells(const MeshData& mesh, const DescribeCell& describe);

}  // namespace cementite::detail
