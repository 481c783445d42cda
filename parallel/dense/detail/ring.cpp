// Ring reduce-scatter and all-gather of tiles, which overlap with the local products, and the
// all-to-all exchange between a tile's rank and the owners of its pieces.

#include "cementite/parallel/dense/detail/ring.hpp"

#include <algorithm>

namespace cementite::detail {

Ring::Ring(GemmWorkspace& workspace, const Submatrix& submatrix, const GemmTiling& tiling,
           bool streams)
    : workspace_(workspace),
      engine_(workspace.engine()),
      exchange_(workspace.tile_exchange(submatrix.ranks())),
      submatrix_(submatrix),
      tiling_(tiling),
      streams_(streams),
      rank_(submatrix.ranks().rank()),
      size_(submatrix.ranks().size()),
      left_((rank_ + size_ - 1) % size_),
      right_((rank_ + 1) % size_),
      first_(-size_) {
  if (tiling.path == GemmPath::ring) reserve_buffers();
}

// Reserves for the largest tile up front. A step fills its outbox while it still reads the previous
// inbox, which growing the mailboxes would invalidate.
void Ring::reserve_buffers() {
  static_cast<void>(held_tile(tiling_.largest));
  open_step(tiling_.largest, tiling_.largest);
  workspace_.report.transport = exchange_.transport(left_);
}

bool Ring::next_group() {
  first_ += size_;
  return first_ < std::ssize(tiling_.tiles);
}

Tile Ring::tile_of(int rank) const {
  const GlobalIndex index = first_ + rank % size_;
  return index < std::ssize(tiling_.tiles) ? tiling_.tiles[index] : Tile{};
}

Block Ring::held_tile(const Tile& tile) const {
  return workspace_.block(GemmWorkspace::tile, tile, submatrix_.array.type);
}

Block Ring::mailbox_block(char* box, const Tile& size) const {
  return Block::packed(box, size, submatrix_.array.type);
}

// Opens one step of the ring. With two ranks, both neighbours are the same peer.
void Ring::open_step(const Tile& sent, const Tile& expected) {
  std::vector<PeerTransfer> transfers{{left_, submatrix_.bytes(sent), 0}};
  if (right_ != left_) transfers.push_back({right_, 0, 0});
  transfers.back().expected = submatrix_.bytes(expected);
  if (right_ < left_) std::swap(transfers[0], transfers[1]);
  std::erase_if(transfers, [](const PeerTransfer& transfer) {
    return transfer.sent + transfer.expected == 0;
  });
  exchange_.open(transfers);
}

// Opens an all-to-all exchange of pieces, either from the tiles' ranks to the owners or the
// reverse.
void Ring::open_all_to_all(bool to_owners) {
  std::vector<PeerTransfer> transfers;
  for (int peer = 0; peer < size_; ++peer) {
    const std::size_t theirs = submatrix_.bytes(submatrix_.piece(peer, tile_of(rank_)).local);
    const std::size_t ours = submatrix_.bytes(submatrix_.own_piece(tile_of(peer)).local);
    if (peer == rank_ || theirs + ours == 0) continue;
    transfers.push_back(to_owners ? PeerTransfer{peer, theirs, ours}
                                  : PeerTransfer{peer, ours, theirs});
  }
  exchange_.open(transfers);
}

// In step s, rank r adds its contribution to tile r + s. The contribution is computed into a
// separate buffer, so the product overlaps with the arrival of the partial sum from rank r + 1.
void Ring::reduce_scatter(const Visit& compute) {
  for (int step = 1; step <= size_; ++step) {
    const Tile tile = tile_of(rank_ + step);
    const Block own = held_tile(tile);
    compute(tile, own);
    TileUpdate total{.to = own, .from = own};
    if (step > 1) {
      exchange_.finish();
      total.beta = 1;
      total.addend = mailbox_block(exchange_.inbox(right_), tile);
    }
    if (step == size_) return engine_.update(total);
    open_step(tile, tile_of(rank_ + step + 1));
    total.to.data = exchange_.outbox(left_);
    engine_.update(total);
    exchange_.start(streams_);
  }
}

void Ring::circulate(const Visit& visit) {
  for (int step = 0; step < size_; ++step) {
    const Tile tile = tile_of(rank_ + step);
    if (step == size_ - 1) return visit(tile, held_tile(tile));
    const Tile next = tile_of(rank_ + step + 1);
    open_step(tile, next);
    engine_.update({.to = mailbox_block(exchange_.outbox(left_), tile), .from = held_tile(tile)});
    exchange_.start(streams_);
    visit(tile, held_tile(tile));
    exchange_.finish();
    engine_.update({.to = held_tile(next), .from = mailbox_block(exchange_.inbox(right_), next)});
  }
}

void Ring::scatter(const Take& take) {
  const Tile own = tile_of(rank_);
  open_all_to_all(true);
  for (int peer = 0; peer < size_; ++peer) {
    const Piece piece = submatrix_.piece(peer, own);
    if (peer == rank_ || piece.local.area() == 0) continue;
    engine_.update({.to = mailbox_block(exchange_.outbox(peer), piece.local),
                    .from = held_tile(own),
                    .piece = piece,
                    .whole = TileUpdate::source});
  }
  exchange_.start(!submatrix_.array.resident);
  take(submatrix_.own_piece(own), held_tile(own), TileUpdate::source);
  exchange_.finish();
  for (int peer = 0; peer < size_; ++peer) {
    const Piece piece = submatrix_.own_piece(tile_of(peer));
    if (peer == rank_ || piece.local.area() == 0) continue;
    take(piece, mailbox_block(exchange_.inbox(peer), piece.local), TileUpdate::neither);
  }
}

void Ring::gather() {
  const Tile own = tile_of(rank_);
  const auto put_in = [&](const Piece& piece, const Block& from) {
    engine_.update(
        {.to = held_tile(own), .from = from, .piece = piece, .whole = TileUpdate::target});
  };
  open_all_to_all(false);
  for (int peer = 0; peer < size_; ++peer) {
    const Block part = submatrix_.own_part(tile_of(peer));
    if (peer == rank_ || part.empty()) continue;
    engine_.copy(Engine::work, mailbox_block(exchange_.outbox(peer), part.size()), part);
  }
  exchange_.start(false);
  Block part = submatrix_.own_part(own);
  if (!part.resident) {
    const Block staged = workspace_.block(GemmWorkspace::piece, part.size(), part.type);
    engine_.copy(Engine::work, staged, part);
    part = staged;
  }
  put_in(submatrix_.own_piece(own), part);
  exchange_.finish();
  for (int peer = 0; peer < size_; ++peer) {
    const Piece piece = submatrix_.piece(peer, own);
    if (peer == rank_ || piece.local.area() == 0) continue;
    put_in(piece, mailbox_block(exchange_.inbox(peer), piece.local));
  }
}

}  // namespace cementite::detail
