#pragma once

// The integer types that number cells, nodes, dofs and matrix entries.

#include <cstdint>

namespace cementite {

/// A local index: the number of a cell, node or dof within one part.
using Index = std::int32_t;

/// A global index across all parts, or any count that may exceed 32 bits, such as the number of a
/// matrix's entries.
using GlobalIndex = std::int64_t;

}  // namespace cementite
