#pragma once

// Finds the nodes that must not be aggregated.
//
// A sliver, a nearly flat simplex, couples its nodes stiffly in a way that no coarse function can
// represent. Refinement turns it into a stiff sheet, and one such cell can make a solve four times
// as long. Its nodes are therefore kept as *singletons*: each is a coarse node by itself, down to a
// level that is cheap to smooth thoroughly.

#include <cstdint>

#include "cementite/fem/solvers/multigrid/subsystem.hpp"

namespace cementite::detail {

/// The nodes of a level that are forced to be aggregates of one node.
struct Singletons {
  DeviceArray<std::uint8_t> flags = {};  ///< [owned node]: 1 for a singleton; empty if count is 0
  GlobalIndex count = 0;                 ///< summed over all ranks
};

/// The nodes of the flattest simplices, up to 1% of all nodes. If more are flat, the mesh is
/// anisotropic, which aggregation handles by itself. `subsystem` must select `field`.
Singletons find_slivers(const DofHandlerBase& dofs, const FieldInfo& field,
                        const Subsystem& subsystem);

/// Adds the nodes that couple to very many others, such as the master of a rigid plate. Smoothing
/// their rows of the prolongator would make the coarse matrix dense.
Singletons with_dense_rows(const Singletons& singletons, const IndexMap& nodes, const Graph& graph);

/// The same singletons on the next coarser level, where fine node i has the number `numbers(i)`.
Singletons coarse_singletons(const Singletons& singletons, const DeviceArray<Index>& numbers,
                             const IndexMap& coarse_nodes);

}  // namespace cementite::detail
