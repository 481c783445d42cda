#pragma once

// The collective operations on the tiles of a distributed matrix. Tiles are processed in groups of
// one tile per rank, and the tile that a rank currently holds lies in the workspace's slot `tile`.
// On the ring, each rank sends to rank - 1 and receives from rank + 1. All ranks make the same
// calls.

#include <functional>

#include "cementite/parallel/dense/detail/tiling.hpp"
#include "cementite/parallel/dense/detail/workspace.hpp"

namespace cementite::detail {

class Ring {
 public:
  using Visit = std::function<void(const Tile&, const Block&)>;
  using Take = std::function<void(const Piece&, const Block&, TileUpdate::Whole)>;

  /// `streams` says whether the local products stream host operands, which keeps the host busy.
  Ring(GemmWorkspace& workspace, const Submatrix& submatrix, const GemmTiling& tiling,
       bool streams);

  /// Advances to the next group, and returns false if there is none.
  bool next_group();
  /// The group's tile that is assigned to `rank`, modulo the number of ranks. In the last group it
  /// may be empty.
  [[nodiscard]] Tile tile_of(int rank) const;
  /// The slot `tile`, viewed with the size of `tile`.
  [[nodiscard]] Block held_tile(const Tile& tile) const;

  /// Ring reduce-scatter. `compute` writes this rank's contribution to a tile into the given block.
  /// Afterwards each rank holds the sum over all ranks of its own tile.
  void reduce_scatter(const Visit& compute);

  /// Ring all-gather. Each rank starts with its own tile, and calls `visit` on every tile of the
  /// group while the next one is in flight.
  void circulate(const Visit& visit);

  /// Sends the pieces of each rank's tile to their owners. Calls `take` on this rank's pieces of
  /// the group's tiles.
  void scatter(const Take& take);

  /// The reverse of `scatter`: assembles each rank's tile from its owners' local arrays.
  void gather();

 private:
  void open_step(const Tile& sent, const Tile& expected);
  void open_all_to_all(bool to_owners);
  void reserve_buffers();
  [[nodiscard]] Block mailbox_block(char* box, const Tile& size) const;

  GemmWorkspace& workspace_;
  Engine& engine_;
  TileExchange& exchange_;
  const Submatrix& submatrix_;
  const GemmTiling& tiling_;
  bool streams_;
  int rank_, size_, left_, right_;
  GlobalIndex first_;  // the index of the group's first tile
};

}  // namespace cementite::detail
