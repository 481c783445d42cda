// The stripe-stripe-block product C' = alpha op(A) B + beta C'. Each tile of C' is the sum of all
// ranks' local products, which is formed by a ring reduce-scatter or by an all-reduce.

#include <algorithm>

#include "cementite/parallel/dense/detail/products.hpp"
#include "cementite/parallel/dense/detail/ring.hpp"

namespace cementite::detail {
namespace {

// All-reduces a packed block in host memory. Floats are summed as doubles, so that the communicator
// needs only one kind of sum.
void sum_over_ranks(const Communicator& ranks, const Block& packed, std::vector<double>& wide) {
  const std::size_t bytes = packed.size().area() * bytes_of(packed.type);
  if (packed.type == ScalarType::real64 || packed.type == ScalarType::complex64) {
    return ranks.sum(std::span(reinterpret_cast<double*>(packed.data), bytes / sizeof(double)));
  }
  const std::span values(reinterpret_cast<float*>(packed.data), bytes / sizeof(float));
  wide.assign(values.begin(), values.end());
  ranks.sum(wide);
  std::ranges::transform(wide, values.begin(), [](double sum) { return static_cast<float>(sum); });
}

struct Ssb {
  GemmWorkspace& workspace;
  const Product& stripes;
  FillMode fill;
  const Submatrix& c;

  // Sets `result` to this rank's contribution to the tile, plus beta times `result`.
  void compute(const Tile& tile, Factor beta, const Block& result) const {
    if (tile.area() == 0) return;
    const GlobalIndex k = stripes.inner_size();
    multiply(workspace,
             {stripes.op_a, MatrixOp::none, stripes.alpha,
              stripes.a.part({0, tile.row - c.whole.row, k, tile.rows}),
              stripes.b.part({0, tile.column - c.whole.column, k, tile.columns}), beta, result});
  }

  // Sets C = sum + beta C on this rank's piece of a tile. Either operand may be resident or not,
  // and an empty `sum` counts as zero.
  void store(const Piece& piece, const Block& sum, TileUpdate::Whole whole) const {
    if (piece.local.area() == 0) return;
    TileUpdate update{.to = c.array.part(piece.local),
                      .from = sum,
                      .beta = stripes.beta,
                      .piece = piece,
                      .whole = whole,
                      .fill = fill};
    if (!c.array.resident) {
      if (sum.resident && !sum.empty()) update.from = workspace.on_host(sum);
      return HostEngine().update(update);
    }
    if (!sum.resident) {
      update.from = workspace.block(GemmWorkspace::tile, sum.size(), sum.type);
      workspace.engine().copy(Engine::work, update.from, sum);
    }
    workspace.engine().update(update);
  }

  // The paths `local` and `reduce`.
  void tile_by_tile(const GemmTiling& tiling) const {
    const bool alone = c.ranks().size() == 1;
    for (const Tile& tile : tiling.tiles) {
      if (alone && lies_within(tile, fill)) {
        compute(tile, stripes.beta, c.own_part(tile));
        continue;
      }
      Block sum = workspace.block(GemmWorkspace::tile, tile, c.array.type);
      compute(tile, 0, sum);
      if (!alone) {
        sum = workspace.on_host(sum);
        sum_over_ranks(c.ranks(), sum, workspace.sums);
      }
      store(c.own_piece(tile), sum, TileUpdate::source);
    }
  }

  void by_ring(const GemmTiling& tiling) const {
    Ring ring(workspace, c, tiling, !stripes.a.resident || !stripes.b.resident);
    while (ring.next_group()) {
      ring.reduce_scatter([&](const Tile& tile, const Block& own) { compute(tile, 0, own); });
      if (c.distribution.is_mirror()) {
        ring.circulate([&](const Tile& tile, const Block& sum) {
          store(c.own_piece(tile), sum, TileUpdate::source);
        });
      } else {
        ring.scatter([&](const Piece& piece, const Block& sum, TileUpdate::Whole whole) {
          store(piece, sum, whole);
        });
      }
    }
  }
};

}  // namespace

void stripes_to_blocks(GemmWorkspace& workspace, const Product& product, FillMode fill,
                       const Submatrix& c) {
  if (c.whole.area() == 0) return;
  const Ssb ssb{workspace, product, fill, c};
  if (product.alpha == 0.0) return ssb.store(c.own_piece(c.whole), {}, TileUpdate::neither);
  const GemmTiling tiling = choose_gemm_tiling(c, fill, workspace.options());
  workspace.report = {tiling.path, std::ssize(tiling.tiles)};
  if (tiling.path == GemmPath::ring) return ssb.by_ring(tiling);
  ssb.tile_by_tile(tiling);
}

}  // namespace cementite::detail
