#pragma once

// Groups a level's nodes along their strong couplings. Each rank groups its own.

#include <cstdint>

#include "cementite/fem/solvers/multigrid/slivers.hpp"

namespace cementite::detail {

/// The vectors that a level's matrix nearly annihilates.
struct NodeModes {
  DeviceArray<double> values;  ///< [local node][unknown][mode]
  int count = 1;
  int constants = 1;  ///< the first ones, which measure the couplings
};

/// For each entry of a matrix: 0 if it is weak for its row, and else the higher the stronger.
using Strengths = DeviceArray<std::uint8_t>;

/// From here on, a coupling is strong for both of its nodes.
inline constexpr int mutually_strong = 128;

/// A coupling is minus the energy between the constant modes on two nodes. It is strong for a node
/// if it reaches `threshold` times the strongest that the node has. A pinned node has none.
Strengths find_strengths(const IndexMap& nodes, const BlockMatrix& A, const NodeModes& modes,
                         double threshold, const Pins& pins);

struct Aggregates {
  DeviceArray<Index> of_node;  ///< [local node]; -1 for one with no strong coupling, and for ghosts
  Index count = 0;
};

/// The result is the same on every run.
Aggregates aggregate(const IndexMap& nodes, const Graph& graph, const Strengths& strengths,
                     const Pins& pins);

}  // namespace cementite::detail
