// From blocks to stripes: every rank multiplies by every tile.

#include <set>

#include "cementite/parallel/dense/detail/products.hpp"
#include "cementite/parallel/dense/detail/ring.hpp"
#include "cementite/parallel/detail/network.hpp"

namespace cementite::detail {
namespace {

void broadcast_each(Workshop& workshop, const Window& b, const Ring& ring,
                    const Ring::Visit& visit) {
  const Communicator& ranks = b.ranks();
  const Block own = workshop.on_host(ring.held(ring.tile_of(ranks.rank())));
  for (int root = 0; root < ranks.size(); ++root) {
    const Tile tile = ring.tile_of(root);
    if (tile.area() == 0) return;
    const Block copy =
        root == ranks.rank() ? own : workshop.block(Workshop::host_piece, tile, own.type);
    ranks.network()->broadcast(root, std::as_writable_bytes(std::span(copy.data, b.bytes(tile))));
    visit(tile, copy);
    workshop.engine().finish(Engine::upload);  // the host is about to write there again
  }
}

// Each tile's product reads the stripes anew. Where those are taller than B is wide, that costs
// more than the messages it would hide. Each rank decides for itself, since the same messages go
// round.
bool is_better_joined(const Workshop& workshop, const Product& product, const Window& b) {
  const GlobalIndex edge = workshop.options().tile;
  return product.c.rows > b.whole.columns && b.whole.area() <= edge * edge;
}

void multiply_joined(Workshop& workshop, Product product, const Window& b, const Tiling& tiling) {
  product.b = workshop.block(Workshop::joined_tiles, b.whole, b.array.type);
  Ring ring(workshop, b, tiling, false);
  while (ring.next_group()) {
    ring.gather();
    ring.circulate([&](const Tile& tile, const Block& entries) {
      if (tile.area() == 0) return;
      const Tile place{tile.row - b.whole.row, tile.column - b.whole.column, tile.rows,
                       tile.columns};
      workshop.engine().copy(Engine::work, product.b.part(place), entries);
    });
  }
  multiply(workshop, product);
}

}  // namespace

void blocks_to_stripes(Workshop& workshop, const Product& product, const Window& b) {
  const bool nothing_to_add = product.alpha == 0.0 || b.whole.area() == 0;
  if (nothing_to_add || b.ranks().size() == 1 || b.distribution.is_mirror()) {
    Product local = product;
    local.b = b.own_part(b.whole);
    return multiply(workshop, local);
  }
  const Tiling tiling = cut_into_tiles(b, FillMode::full, workshop.options());
  workshop.report = {tiling.path, std::ssize(tiling.tiles)};
  if (tiling.path == GemmPath::ring && is_better_joined(workshop, product, b)) {
    return multiply_joined(workshop, product, b, tiling);
  }
  std::set<GlobalIndex> scaled;  // the columns of tiles that beta has been applied to
  const auto add = [&](const Tile& tile, const Block& entries) {
    if (tile.area() == 0) return;
    const GlobalIndex m = product.c.rows;
    multiply(workshop, {MatrixOp::none, MatrixOp::none, product.alpha,
                        product.a.part({0, tile.row - b.whole.row, m, tile.rows}), entries,
                        scaled.insert(tile.column).second ? product.beta : 1.0,
                        product.c.part({0, tile.column - b.whole.column, m, tile.columns})});
  };
  Ring ring(workshop, b, tiling, !product.a.resident || !product.c.resident);
  while (ring.next_group()) {
    ring.gather();
    if (tiling.path == GemmPath::ring) {
      ring.circulate(add);
    } else {
      broadcast_each(workshop, b, ring, add);
    }
  }
}

}  // namespace cementite::detail
