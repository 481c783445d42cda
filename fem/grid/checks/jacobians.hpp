#pragma once

// Finds inverted and tangled cells on the host, by sampling the Jacobian determinant. This header
// needs no Kokkos.

#include <functional>
#include <string>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::detail {

/// Names a cell in a message.
using DescribeCell = std::function<std::string(Index)>;

/// False if all these kinds are straight simplices, whose Jacobians are constant.
bool can_tangle(const std::vector<CellKind>& kinds);

/// Throws an InputError if the Jacobian determinant changes sign within a cell.
void refuse_tangled_cells(const MeshData& mesh, const DescribeCell& describe);

/// The cells whose Jacobian determinant is negative, in ascending order. An embedded cell has no
/// orientation, so it is never listed. Throws an InputError if a cell is collapsed, flat or
/// tangled.
std::vector<Index> inverted_cells(const MeshData& mesh, const DescribeCell& describe);

}  // namespace cementite::detail
