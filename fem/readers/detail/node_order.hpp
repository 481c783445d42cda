#pragma once

// Permutations between our order of a cell's nodes and those of other programs. In each result,
// entry n is the position of our node n in the other order.

#include <string_view>
#include <vector>

#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

/// The permutation for the order that `nodes` spells out. Each word is a node, given as the
/// vertices that it lies between, so "0 1 01" is a line with its midpoint last. Words for nodes
/// that `kind` lacks may follow. A pyramid's vertices run round its base, as in all file formats.
std::vector<int> node_order(CellKind kind, std::string_view nodes);

std::vector<int> gmsh_node_order(CellKind kind);

/// The order of VTK's linear and quadratic cells. Abaqus uses it too, except in lines of 3 nodes
/// and bricks of 27.
std::vector<int> vtk_node_order(CellKind kind);

/// The permutation that reverses a cell's orientation.
std::vector<int> mirrored_node_order(CellKind kind);

}  // namespace cementite::detail
