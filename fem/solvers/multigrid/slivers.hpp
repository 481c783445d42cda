#pragma once

// A nearly flat simplex ties its nodes stiffly, in a way that no coarse function follows. Refined,
// it is a stiff sheet, and one such cell can make a solve four times as long. So its nodes are
// pinned: each is a coarse node by itself, down to a level that is cheap to smooth thoroughly.

#include <cstdint>

#include "cementite/fem/solvers/multigrid/subsystem.hpp"

namespace cementite::detail {

struct Pins {
  DeviceArray<std::uint8_t> flags = {};  ///< [owned node]; empty if the count is 0
  GlobalIndex count = 0;                 ///< on all ranks
};

/// The nodes of the flattest simplices, up to one node in a hundred. Where more are flat, that is
/// a stretched mesh, which aggregation follows by itself. `part` selects the field.
Pins find_slivers(const DofHandlerBase& dofs, const FieldInfo& field, const Subsystem& part);

/// Adds the nodes that couple to very many others, as the master of a rigid plate does. Smoothed,
/// their rows of the prolongator would make the coarse matrix dense.
Pins with_hubs(const Pins& pins, const IndexMap& nodes, const Graph& graph);

/// The same pins on the next level, on which node i has the number `numbers(i)`.
Pins coarse_pins(const Pins& pins, const DeviceArray<Index>& numbers, const IndexMap& coarse_nodes);

}  // namespace cementite::detail
