#pragma once

// Queries on the ties that `read_grid` records in a grid, for bodies whose meshes do not match.

#include <vector>

#include "cementite/fem/grid/grid.hpp"

namespace cementite {

[[nodiscard]] bool has_ties(const GridBase& grid);

/// Returns the facets of which the grid's ties cover at least half, sorted. They belong to one cell
/// each, but are not exposed. The call is collective.
[[nodiscard]] std::vector<FacetIndex> tied_facets(const GridBase& grid);

}  // namespace cementite
