#pragma once

#include <vector>

#include "cementite/parallel/dense/detail/block.hpp"

namespace cementite::detail {

struct Tiling {
  GemmPath path;
  std::vector<Tile> tiles;  ///< column by column, without those wholly outside the triangle
  Tile largest;
};

/// It depends on nothing in which ranks may differ.
Tiling cut_into_tiles(const Window& window, FillMode fill, const GemmOptions& options);

bool lies_within(const Tile& tile, FillMode fill);

}  // namespace cementite::detail
