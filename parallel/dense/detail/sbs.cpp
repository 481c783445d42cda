// From blocks to stripes: every rank multiplies by every tile.

#include <set>

#include "cementite/parallel/dense/detail/products.hpp"
#include "cementite/parallel/dense/detail/ring.hpp"
#include "cementite/parallel/runtime/network.hpp"

namespace cementite::detail {
namespace {

void broadcast_each(GemmWorkspace& workspace, const Window& b, const Ring& ring,
                    const Ring::Visit& visit) {
  const Communicator& ranks = b.ranks();
  const Block own = workspace.on_host(ring.held(ring.tile_of(ranks.rank())));
  for (int root = 0; root < ranks.size(); ++root) {
    const Tile tile = ring.tile_of(root);
    if (tile.area() == 0) return;
    const Block copy =
        root == ranks.rank() ? own : workspace.block(GemmWorkspace::host_piece, tile, own.type);
    ranks.network()->broadcast(root, std::as_writable_bytes(std::span(copy.data, b.bytes(tile))));
    visit(tile, copy);
    workspace.engine().finish(Engine::upload);  // the host is about to write there again
  }
}

// Each tile's product reads the stripes anew. Where those are taller than B is wide, that costs
// more than the messages it would hide. Each rank decides for itself, since the same messages go
// round.
bool is_better_joined(const GemmWorkspace& workspace, const Product& product, const Window& b) {
  const GlobalIndex edge = workspace.options().tile;
  return product.c.rows > b.whole.columns && b.whole.area() <= edge * edge;
}

void multiply_joined(GemmWorkspace& workspace, Product product, const Window& b,
                     const Tiling& tiling) {
  product.b = workspace.block(GemmWorkspace::joined_tiles, b.whole, b.array.type);
  Ring ring(workspace, b, tiling, false);
  while (ring.next_group()) {
    ring.gather();
    ring.circulate([&](const Tile& tile, const Block& entries) {
      if (tile.area() == 0) return;
      const Tile place{tile.row - b.whole.row, tile.column - b.whole.column, tile.rows,
                       tile.columns};
      workspace.engine().copy(Engine::work, product.b.part(place), entries);
    });
  }
  multiply(workspace, product);
}

}  // namespace

void blocks_to_stripes(GemmWorkspace& workspace, const Product& product, const Window& b) {
  const bool nothing_to_add = product.alpha == 0.0 || b.whole.area() == 0;
  if (nothing_to_add || b.ranks().size() == 1 || b.distribution.is_mirror()) {
    Product local = product;
    local.b = b.own_part(b.whole);
    return multiply(workspace, local);
  }
  const Tiling tiling = cut_into_tiles(b, FillMode::full, workspace.options());
  workspace.report = {tiling.path, std::ssize(tiling.tiles)};
  if (tiling.path == GemmPath::ring && is_better_joined(workspace, product, b)) {
    return multiply_joined(workspace, product, b, tiling);
  }
  std::set<GlobalIndex> scaled;  // the columns of tiles that beta has been applied to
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
