#include "cementite/parallel/dense/detail/ring.hpp"

#include <algorithm>

namespace cementite::detail {

Ring::Ring(GemmWorkspace& workspace, const Window& window, const Tiling& tiling, bool streams)
    : workspace_(workspace),
      engine_(workspace.engine()),
      exchange_(workspace.courier(window.ranks())),
      window_(window),
      tiling_(tiling),
      streams_(streams),
      rank_(window.ranks().rank()),
      size_(window.ranks().size()),
      left_((rank_ + size_ - 1) % size_),
      right_((rank_ + 1) % size_),
      first_(-size_) {
  if (tiling.path == GemmPath::ring) make_room();
}

// For the largest tile at once, since a step writes its outbox while it still reads its inbox.
void Ring::make_room() {
  static_cast<void>(held(tiling_.largest));
  open_step(tiling_.largest, tiling_.largest);
  workspace_.report.transport = exchange_.transport(left_);
}

bool Ring::next_group() {
  first_ += size_;
  return first_ < std::ssize(tiling_.tiles);
}

Tile Ring::tile_of(int rank) const {
  const GlobalIndex place = first_ + rank % size_;
  return place < std::ssize(tiling_.tiles) ? tiling_.tiles[place] : Tile{};
}

Block Ring::held(const Tile& tile) const {
  return workspace_.block(GemmWorkspace::tile, tile, window_.array.type);
}

Block Ring::boxed(char* box, const Tile& size) const {
  return Block::packed(box, size, window_.array.type);
}

void Ring::open_step(const Tile& sent, const Tile& expected) {
  std::vector<Leg> legs{{left_, window_.bytes(sent), 0}};
  if (right_ != left_) legs.push_back({right_, 0, 0});
  legs.back().expected = window_.bytes(expected);
  if (right_ < left_) std::swap(legs[0], legs[1]);
  std::erase_if(legs, [](const Leg& leg) { return leg.sent + leg.expected == 0; });
  exchange_.open(legs);
}

void Ring::open_all(bool to_owners) {
  std::vector<Leg> legs;
  for (int peer = 0; peer < size_; ++peer) {
    const std::size_t theirs = window_.bytes(window_.piece(peer, tile_of(rank_)).local);
    const std::size_t ours = window_.bytes(window_.own_piece(tile_of(peer)).local);
    if (peer == rank_ || theirs + ours == 0) continue;
    legs.push_back(to_owners ? Leg{peer, theirs, ours} : Leg{peer, ours, theirs});
  }
  exchange_.open(legs);
}

// A rank's product goes to a buffer of its own, so it need not wait for the sum that is on its way.
void Ring::sum(const Visit& compute) {
  for (int step = 1; step <= size_; ++step) {
    const Tile tile = tile_of(rank_ + step);
    const Block own = held(tile);
    compute(tile, own);
    Blend total{.to = own, .from = own};
    if (step > 1) {
      exchange_.finish();
      total.beta = 1;
      total.addend = boxed(exchange_.inbox(right_), tile);
    }
    if (step == size_) return engine_.blend(total);
    open_step(tile, tile_of(rank_ + step + 1));
    total.to.data = exchange_.outbox(left_);
    engine_.blend(total);
    exchange_.start(streams_);
  }
}

void Ring::circulate(const Visit& visit) {
  for (int step = 0; step < size_; ++step) {
    const Tile tile = tile_of(rank_ + step);
    if (step == size_ - 1) return visit(tile, held(tile));
    const Tile next = tile_of(rank_ + step + 1);
    open_step(tile, next);
    engine_.blend({.to = boxed(exchange_.outbox(left_), tile), .from = held(tile)});
    exchange_.start(streams_);
    visit(tile, held(tile));
    exchange_.finish();
    engine_.blend({.to = held(next), .from = boxed(exchange_.inbox(right_), next)});
  }
}

void Ring::deliver(const Take& take) {
  const Tile own = tile_of(rank_);
  open_all(true);
  for (int peer = 0; peer < size_; ++peer) {
    const Piece piece = window_.piece(peer, own);
    if (peer == rank_ || piece.local.area() == 0) continue;
    engine_.blend({.to = boxed(exchange_.outbox(peer), piece.local),
                   .from = held(own),
                   .piece = piece,
                   .whole = Blend::source});
  }
  exchange_.start(!window_.array.resident);
  take(window_.own_piece(own), held(own), Blend::source);
  exchange_.finish();
  for (int peer = 0; peer < size_; ++peer) {
    const Piece piece = window_.own_piece(tile_of(peer));
    if (peer == rank_ || piece.local.area() == 0) continue;
    take(piece, boxed(exchange_.inbox(peer), piece.local), Blend::neither);
  }
}

void Ring::gather() {
  const Tile own = tile_of(rank_);
  const auto put_in = [&](const Piece& piece, const Block& from) {
    engine_.blend({.to = held(own), .from = from, .piece = piece, .whole = Blend::target});
  };
  open_all(false);
  for (int peer = 0; peer < size_; ++peer) {
    const Block part = window_.own_part(tile_of(peer));
    if (peer == rank_ || part.empty()) continue;
    engine_.copy(Engine::work, boxed(exchange_.outbox(peer), part.size()), part);
  }
  exchange_.start(false);
  Block part = window_.own_part(own);
  if (!part.resident) {
    const Block staged = workspace_.block(GemmWorkspace::piece, part.size(), part.type);
    engine_.copy(Engine::work, staged, part);
    part = staged;
  }
  put_in(window_.own_piece(own), part);
  exchange_.finish();
  for (int peer = 0; peer < size_; ++peer) {
    const Piece piece = window_.piece(peer, own);
    if (peer == rank_ || piece.local.area() == 0) continue;
    put_in(piece, boxed(exchange_.inbox(peer), piece.local));
  }
}

}  // namespace cementite::detail
