#pragma once

#include <cstdint>

namespace cementite {

/// Numbers cells, nodes and dofs within one part.
using Index = std::int32_t;

/// Numbers things across all parts, and matrix entries.
using GlobalIndex = std::int64_t;

}  // namespace cementite
