#pragma once

// The order of a cell's nodes in other programs. In each result, entry n is where our node n
// stands.

#include <string_view>
#include <vector>

#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

/// Each word of `nodes` is a node, as the vertices that it lies between: "0 1 01". Words for nodes
/// that the kind lacks may follow. As in all file formats, a pyramid's vertices run round its base.
std::vector<int> node_order(CellKind kind, std::string_view nodes);

std::vector<int> gmsh_node_order(CellKind kind);

/// That of VTK's linear and quadratic cells, and of Abaqus but for its 3-node lines.
std::vector<int> vtk_node_order(CellKind kind);

/// The same cell in the opposite orientation.
std::vector<int> mirrored_node_order(CellKind kind);

}  // namespace cementite::detail
