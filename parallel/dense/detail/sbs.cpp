// The stripe-block-stripe product C = alpha A B' + beta C. Every rank needs all of B', so the tiles
// of B' are gathered from their owners, and then circulated on the ring or broadcast.

#include <set>

#include "cementite/parallel/dense/detail/products.hpp"
#include "cementite/parallel/dense/detail/ring.hpp"
#include "cementite/parallel/runtime/network.hpp"

namespace cementite::detail {
namespace {

// The path `reduce`: each rank in turn broadcasts its tile through host memory.
void broadcast_each(GemmWorkspace& workspace, const Submatrix& b, const Ring& ring,
                    const Ring::Visit& visit) {
  const Communicator& ranks = b.ranks();
  const Block own = workspace.on_host(ring.held_tile(ring.tile_of(ranks.rank())));
  for (int root = 0; root < ranks.size(); ++root) {
    const Tile tile = ring.tile_of(root);
    if (tile.area() == 0) return;
    const Block copy =
        root == ranks.rank() ? own : workspace.block(GemmWorkspace::host_piece, tile, own.type);
    ranks.network()->broadcast(root, std::as_writable_bytes(std::span(copy.data, b.bytes(tile))));
    visit(tile, copy);
    workspace.engine().finish(Engine::upload);  // the next broadcast overwrites the host buffer
  }
}

// Whether to join all tiles of B' first and multiply once. A product per tile reads the stripes
// again each time. If the stripes are taller than B' is wide, that costs more than the
// communication that it hides. Each rank may decide for itself, since the messages are the same
// either way.
bool is_better_joined(const GemmWorkspace& workspace, const Product& product, const Submatrix& b) {
  const GlobalIndex edge = workspace.options().tile;
  return product.c.rows > b.whole.columns && b.whole.area() <= edge * edge;
}

void multiply_joined(GemmWorkspace& workspace, Product product, const Submatrix& b,
                     const GemmTiling& tiling) {
  product.b = workspace.block(GemmWorkspace::joined_tiles, b.whole, b.array.type);
  Ring ring(workspace, b, tiling, false);
  while (ring.next_group()) {
    ring.gather();
    ring.circulate([&](const Tile& tile, const Block& entries) {
      if (tile.area() == 0) return;
      const Tile target{tile.row - b.whole.row, tile.column - b.whole.column, tile.rows,
                        tile.columns};
      workspace.engine().copy(Engine::work, product.b.part(target), entries);
    });
  }
  multiply(workspace, product);
}

}  // namespace

void blocks_to_stripes(GemmWorkspace& workspace, const Product& product, const Submatrix& b) {
  const bool nothing_to_add = product.alpha == 0.0 || b.whole.area() == 0;
  if (nothing_to_add || b.ranks().size() == 1 || b.distribution.is_mirror()) {
    Product local = product;
    local.b = b.own_part(b.whole);
    return multiply(workspace, local);
  }
  const GemmTiling tiling = choose_gemm_tiling(b, FillMode::full, workspace.options());
  workspace.report = {tiling.path, std::ssize(tiling.tiles)};
  if (tiling.path == GemmPath::ring && is_better_joined(workspace, product, b)) {
    return multiply_joined(workspace, product, b, tiling);
  }
  std::set<GlobalIndex> scaled;  // the tile columns to which beta has been applied
  const auto add = [&](const Tile& tile, const Block& entries) {
    if (tile.area() == 0) return;
    const GlobalIndex m = product.c.rows;
    multiply(workspace, {MatrixOp::none, MatrixOp::none, product.alpha,
                         product.a.part({0, tile.row - b.whole.row, m, tile.rows}), entries,
                         scaled.insert(tile.column).second ? product.beta : 1.0,
                         product.c.part({0, tile.column - b.whole.column, m, tile.columns})});
  };
  Ring ring(workspace, b, tiling, !product.a.resident || !product.c.resident);
  while (ring.next_group()) {
    ring.gather();
    if (tiling.path == GemmPath::ring) {
      ring.circulate(add);
    } else {
      broadcast_each(workspace, b, ring, add);
    }
  }
}

}  // namespace cementite::detail
