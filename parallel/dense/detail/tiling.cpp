// The heuristics that choose the number of tiles and the path of a distributed product.

#include "cementite/parallel/dense/detail/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cementite::detail {
namespace {

// The number of tiles in each direction.
struct TileCounts {
  GlobalIndex rows, columns;
};

GlobalIndex divide_up(GlobalIndex size, GlobalIndex part) { return (size + part - 1) / part; }

// Whether `fill` selects any entry of the tile.
bool touches(const Tile& tile, FillMode fill) {
  if (fill == FillMode::upper) return tile.row < tile.column + tile.columns;
  return fill == FillMode::full || tile.column < tile.row + tile.rows;
}

// Splits `whole` into tiles whose extents differ by at most one.
GemmTiling split_evenly(const Tile& whole, TileCounts counts, FillMode fill, GemmPath path) {
  const auto start = [](GlobalIndex size, GlobalIndex count, GlobalIndex k) {
    return size / count * k + std::min(k, size % count);
  };
  GemmTiling tiling{
      path,
      {},
      {0, 0, divide_up(whole.rows, counts.rows), divide_up(whole.columns, counts.columns)}};
  for (GlobalIndex j = 0; j < counts.columns; ++j) {
    const GlobalIndex column = start(whole.columns, counts.columns, j);
    for (GlobalIndex i = 0; i < counts.rows; ++i) {
      const GlobalIndex row = start(whole.rows, counts.rows, i);
      const Tile tile{whole.row + row, whole.column + column,
                      start(whole.rows, counts.rows, i + 1) - row,
                      start(whole.columns, counts.columns, j + 1) - column};
      if (touches(tile, fill)) tiling.tiles.push_back(tile);
    }
  }
  return tiling;
}

// The ring processes one tile per rank at a time, so a group that is not full leaves ranks idle.
// The number of tiles is therefore rounded up to a multiple of the number of ranks. Among the grids
// of at most that many tiles, this picks the one whose h x w tile has the least cost
// h w + 32 (h + w). The second term penalizes thin tiles, since each tile reads its part of the
// stripes again.
TileCounts counts_for_ring(const Tile& whole, int n_ranks, GlobalIndex edge) {
  constexpr double cost_of_an_edge = 32;  // in rows or columns of arithmetic
  const GlobalIndex n_tiles = divide_up(divide_up(whole.area(), edge * edge), n_ranks) * n_ranks;
  TileCounts best{1, 1};
  double least = std::numeric_limits<double>::infinity();
  for (GlobalIndex rows = 1; rows <= std::min(whole.rows, n_tiles); ++rows) {
    const GlobalIndex columns = std::min(whole.columns, n_tiles / rows);
    const auto r = static_cast<double>(rows);
    const auto c = static_cast<double>(columns);
    const double edges =
        r / static_cast<double>(whole.rows) + c / static_cast<double>(whole.columns);
    const double cost = (1 + cost_of_an_edge * edges) / (r * c);
    if (cost >= least) continue;
    least = cost;
    best = {rows, columns};
  }
  return best;
}

// Tiles on the diagonal are computed whole. With eight tiles per side, that adds an eighth to the
// work on the triangle.
TileCounts counts_for_triangle(const Tile& whole, int n_ranks, const GemmOptions& options) {
  const auto per_side = std::max<GlobalIndex>(8, std::lround(std::sqrt(4.0 * n_ranks)));
  const GlobalIndex wanted = std::max(whole.rows, whole.columns) / per_side;
  const GlobalIndex edge = std::min(options.tile, std::max(options.least_tile, wanted));
  return {std::max<GlobalIndex>(1, whole.rows / edge),
          std::max<GlobalIndex>(1, whole.columns / edge)};
}

}  // namespace

bool lies_within(const Tile& tile, FillMode fill) {
  if (fill == FillMode::upper) return tile.row + tile.rows - 1 <= tile.column;
  return fill == FillMode::full || tile.column + tile.columns - 1 <= tile.row;
}

GemmTiling choose_gemm_tiling(const Submatrix& submatrix, FillMode fill,
                              const GemmOptions& options) {
  const Tile& whole = submatrix.whole;
  const int n_ranks = submatrix.ranks().size();
  if (lies_within(whole, fill)) fill = FillMode::full;
  const auto tiles_for = [&](GemmPath path) {
    TileCounts counts{1, 1};
    if (fill != FillMode::full) {
      counts = counts_for_triangle(whole, n_ranks, options);
    } else if (path == GemmPath::ring) {
      counts = counts_for_ring(whole, n_ranks, options.tile);
    } else if (path == GemmPath::reduce) {
      counts = {divide_up(whole.rows, options.tile), divide_up(whole.columns, options.tile)};
    }
    return split_evenly(whole, counts, fill, path);
  };
  if (n_ranks == 1) return tiles_for(GemmPath::local);
  if (options.path != GemmPath::automatic) return tiles_for(options.path);
  if (submatrix.distribution.is_mirror()) return tiles_for(GemmPath::reduce);
  const GemmTiling ring = tiles_for(GemmPath::ring);
  const bool ring_pays_off = ring.largest.area() >= options.least_tile * options.least_tile &&
                             static_cast<double>(ring.tiles.size()) >= 0.65 * n_ranks;
  return ring_pays_off ? ring : tiles_for(GemmPath::reduce);
}

}  // namespace cementite::detail
