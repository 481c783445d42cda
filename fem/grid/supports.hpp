#pragma once

// Whether supports keep each body of a mesh from moving rigidly. A solver cannot tell if the loads
// happen to balance, and would return one of many solutions.

#include <optional>
#include <string>
#include <vector>

#include "cementite/fem/grid/grid.hpp"

namespace cementite {

/// Nodes that a support holds along some axes of space, or along all if none are listed.
struct SupportedNodes {
  std::vector<Index> nodes;
  std::vector<int> axes = {};
};

/// A body that is free to move, in words for a message.
struct LooseBody {
  std::string cell;    ///< its first cell, such as "cell 12"
  bool alone = true;   ///< whether it is the whole mesh
  std::string motion;  ///< such as "move along x and y", or "rotate"
};

/// Returns the first body that the supports leave free to translate or to rotate, if there is one.
/// Shared nodes and the grid's ties join cells into one body, so a hinge is not found. Throws an
/// InputError if the grid lacks a node or an axis. The call is collective, and each part lists the
/// nodes that it holds.
std::optional<LooseBody> find_loose_body(const GridBase& grid,
                                         const std::vector<SupportedNodes>& supports);

}  // namespace cementite
