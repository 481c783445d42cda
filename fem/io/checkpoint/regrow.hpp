#pragma once

// The leaves of an adapted grid, from which a restart grows that grid again on any number of parts.

#include <optional>
#include <vector>

#include "cementite/fem/grid/adaptivity/forest.hpp"

namespace cementite::detail {

/// The histories of the owned cells. Throws an InputError if they do not lead back to a grid that
/// was never adapted. The call is collective.
std::vector<CellHistory> owned_leaves(const GridBase& grid);

/// Refines `initial` until its cells are the leaves, of which each part passes any share. Returns
/// nothing if the leaves do not fit it. The call is collective.
std::optional<GridBase> regrow(const GridBase& initial, const std::vector<CellHistory>& leaves);

}  // namespace cementite::detail
