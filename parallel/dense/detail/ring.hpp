#pragma once

// How a group of tiles, one for each rank, travels. The tile that a rank holds lies in the
// workspace's slot `tile`. All ranks make each call together.

#include <functional>

#include "cementite/parallel/dense/detail/tiling.hpp"
#include "cementite/parallel/dense/detail/workspace.hpp"

namespace cementite::detail {

class Ring {
 public:
  using Visit = std::function<void(const Tile&, const Block&)>;
  using Take = std::function<void(const Piece&, const Block&, Blend::Whole)>;

  /// `streams` says whether the products will keep the host busy.
  Ring(GemmWorkspace& workspace, const Window& window, const Tiling& tiling, bool streams);

  /// Moves on to the next group, or returns false. The last one may have empty tiles.
  bool next_group();
  [[nodiscard]] Tile tile_of(int rank) const;
  [[nodiscard]] Block held(const Tile& tile) const;

  /// Leaves on each rank its tile of the sum of what all ranks `compute` into a block.
  void sum(const Visit& compute);

  /// Shows each rank all tiles.
  void circulate(const Visit& visit);

  /// Gives each rank its pieces of all tiles.
  void deliver(const Take& take);

  /// Makes up each rank's tile from the pieces in the window.
  void gather();

 private:
  void open_step(const Tile& sent, const Tile& expected);
  void open_all(bool to_owners);
  void make_room();
  [[nodiscard]] Block boxed(char* box, const Tile& size) const;

  GemmWorkspace& workspace_;
  Engine& engine_;
  TileExchange& exchange_;
  const Window& window_;
  const Tiling& tiling_;
  bool streams_;
  int rank_, size_, left_, right_;
  GlobalIndex first_;  // of the group
};

}  // namespace cementite::detail
