#pragma once

// Strength of connection, and the aggregation of a level's nodes along their strong couplings.
// Aggregates do not cross partition boundaries.

#include <cstdint>

#include "cementite/fem/solvers/multigrid/singletons.hpp"

namespace cementite::detail {

/// The near null space of a level: the vectors (modes) that its matrix maps almost to zero.
struct NodeModes {
  DeviceArray<double> values;  ///< [local node][unknown][mode]
  int count = 1;               ///< the number of modes
  int constants = 1;  ///< how many leading modes are constants, which measure the couplings
};

/// [matrix entry]: 0 if the coupling is weak for the row's node. Otherwise 1 to 127, in proportion
/// to the coupling, plus `mutually_strong` if it is strong for the column's node too.
using Strengths = DeviceArray<std::uint8_t>;

/// A strength of at least this value marks a coupling that is strong for both of its nodes.
inline constexpr int mutually_strong = 128;

/// The coupling of nodes i and j is -sum_k B_ik^T A_ij B_jk, over the constant modes B_k. It is
/// strong for node i if it exceeds `threshold` times the strongest coupling of i. The row of a
/// singleton has no strong couplings.
Strengths find_strengths(const IndexMap& nodes, const BlockMatrix& A, const NodeModes& modes,
                         double threshold, const Singletons& singletons);

struct Aggregates {
  /// [local node]: its aggregate, or -1 for a ghost and for a node that is left to the smoother
  /// because it has no strong coupling.
  DeviceArray<Index> of_node;
  Index count = 0;  ///< on this rank
};

/// Groups the owned nodes into aggregates. The result is the same on every run.
Aggregates aggregate(const IndexMap& nodes, const Graph& graph, const Strengths& strengths,
                     const Singletons& singletons);

}  // namespace cementite::detail
