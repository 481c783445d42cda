#pragma once

// Chooses the path of a distributed product, and divides its submatrix into tiles.

#include <vector>

#include "cementite/parallel/dense/detail/block.hpp"

namespace cementite::detail {

struct GemmTiling {
  GemmPath path;
  std::vector<Tile> tiles;  ///< in column-major order, without those wholly outside the triangle
  Tile largest;             ///< a size that holds any of the tiles
};

/// The result depends only on arguments that all ranks agree on, so every rank gets the same
/// tiling.
GemmTiling choose_gemm_tiling(const Submatrix& submatrix, FillMode fill,
                              const GemmOptions& options);

/// Whether `fill` selects every entry of the tile.
bool lies_within(const Tile& tile, FillMode fill);

}  // namespace cementite::detail
