#pragma once

// Recognises the two faces of a wall that is one cell thick.

#include "cementite/fem/grid/grid.hpp"

namespace cementite::detail {

/// Whether one of the cells touches two of the facets that have nearly opposite normals.
bool spans_a_wall(const GridBase& grid, const DeviceArray<Index>& cells,
                  const DeviceArray<FacetIndex>& facets);

}  // namespace cementite::detail
