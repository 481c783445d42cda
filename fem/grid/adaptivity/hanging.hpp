#pragma once

// The edges and faces at which a grid with hanging nodes does not conform.

#include <cstdint>
#include <string>

#include "cementite/fem/grid/grid.hpp"

namespace cementite::detail {

/// A face, an edge or a vertex of the cell `fine` that lies inside a face or an edge of the cell
/// `coarse`, which is one level coarser. No node on the coarse face or edge hangs itself.
struct HangingEntity {
  Index fine = 0;
  Index coarse = 0;

  /// [vertex of `fine`]: the mask of the vertices of `coarse` whose mean it is, or 0 if it does not
  /// belong to the entity.
  std::uint8_t means[8] = {};

  /// The local facets, if the entity is a facet. Otherwise both are -1.
  std::int8_t fine_facet = -1;
  std::int8_t coarse_facet = -1;
};

/// One entry for each pair of a fine and a coarse cell that this part holds and that touch in more
/// than a common vertex. The entity is all that the two have in common. The entries ascend in
/// `fine`, and then in the global number of `coarse`. Each owned or computed cell has all its
/// pairs. A grid with split nodes has the entries of its unsplit grid, also those between groups.
/// The first call finds them, and it is not collective.
const DeviceArray<HangingEntity>& hanging_entities(const GridBase& grid);

/// Whether cells of different levels touch on some part. The call is collective.
bool has_uneven_levels(const GridBase& grid);

/// Throws an InputError if the grid has hanging nodes, which `action` does not keep in place.
void refuse_hanging_nodes(const GridBase& grid, const std::string& action);

}  // namespace cementite::detail
