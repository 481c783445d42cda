#include "cementite/parallel/dense/detail/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cementite::detail {
namespace {

struct Counts {
  GlobalIndex rows, columns;
};

GlobalIndex parts_of(GlobalIndex size, GlobalIndex part) { return (size + part - 1) / part; }

bool touches(const Tile& tile, FillMode fill) {
  if (fill == FillMode::upper) return tile.row < tile.column + tile.columns;
  return fill == FillMode::full || tile.column < tile.row + tile.rows;
}

Tiling cut(const Tile& whole, Counts counts, FillMode fill, GemmPath path) {
  const auto start = [](GlobalIndex size, GlobalIndex count, GlobalIndex k) {
    return size / count * k + std::min(k, size % count);
  };
  Tiling tiling{
      path, {}, {0, 0, parts_of(whole.rows, counts.rows), parts_of(whole.columns, counts.columns)}};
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

// A ring runs in steps of one tile a rank, so a group that is not full leaves ranks idle. Thin
// tiles cost too, since each reads its rows and columns of the operands anew.
Counts counts_for_ring(const Tile& whole, int n_ranks, GlobalIndex edge) {
  constexpr double cost_of_an_edge = 32;  // in rows or columns of arithmetic
  const GlobalIndex places = parts_of(parts_of(whole.area(), edge * edge), n_ranks) * n_ranks;
  Counts best{1, 1};
  double least = std::numeric_limits<double>::infinity();
  for (GlobalIndex rows = 1; rows <= std::min(whole.rows, places); ++rows) {
    const GlobalIndex columns = std::min(whole.columns, places / rows);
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

// With eight tiles a side, those on the diagonal add an eighth to the work.
Counts counts_for_triangle(const Tile& whole, int n_ranks, const GemmOptions& options) {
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

Tiling cut_into_tiles(const Window& window, FillMode fill, const GemmOptions& options) {
  const Tile& whole = window.whole;
  const int n_ranks = window.ranks().size();
  if (lies_within(whole, fill)) fill = FillMode::full;
  const auto tiles_for = [&](GemmPath path) {
    Counts counts{1, 1};
    if (fill != FillMode::full) {
      counts = counts_for_triangle(whole, n_ranks, options);
    } else if (path == GemmPath::ring) {
      counts = counts_for_ring(whole, n_ranks, options.tile);
    } else if (path == GemmPath::reduce) {
      counts = {parts_of(whole.rows, options.tile), parts_of(whole.columns, options.tile)};
    }
    return cut(whole, counts, fill, path);
  };
  if (n_ranks == 1) return tiles_for(GemmPath::local);
  if (options.path != GemmPath::automatic) return tiles_for(options.path);
  if (window.distribution.is_mirror()) return tiles_for(GemmPath::reduce);
  const Tiling ring = tiles_for(GemmPath::ring);
  const bool pays = ring.largest.area() >= options.least_tile * options.least_tile &&
                    static_cast<double>(ring.tiles.size()) >= 0.65 * n_ranks;
  return pays ? ring : tiles_for(GemmPath::reduce);
}

}  // namespace cementite::detail
