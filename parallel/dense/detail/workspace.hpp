#pragma once

// What a GemmContext holds: its engine, its buffers and its couriers.

#include <array>
#include <map>

#include "cementite/parallel/dense/detail/engine.hpp"
#include "cementite/parallel/dense/detail/tile_exchange.hpp"

namespace cementite::detail {

struct Buffer {
  std::shared_ptr<void> memory;
  std::size_t bytes = 0;
};

class GemmWorkspace {
 public:
  /// The first six are pairs, through which the operands of `multiply` stream.
  enum Slot {
    stage_a = 0,
    stage_b = 2,
    stage_c = 4,
    tile = 6,
    piece,
    joined_tiles,
    host_tile,
    host_piece,
    n_slots
  };

  /// `keep_alive` ends last.
  GemmWorkspace(std::unique_ptr<Engine> engine, GemmOptions options, RunOptions transports,
                std::shared_ptr<const void> keep_alive = nullptr);

  [[nodiscard]] Engine& engine() const { return *engine_; }
  [[nodiscard]] const GemmOptions& options() const { return options_; }
  void set_options(GemmOptions options);
  [[nodiscard]] const GemmMemory& memory() const { return memory_; }

  /// A buffer that grows loses what it held.
  char* reserve(Buffer& buffer, std::size_t bytes, bool resident);
  Block block(int slot, const Tile& size, ScalarType type);

  /// A block that the host may read at once: itself, or a packed copy in `host_tile`.
  Block on_host(const Block& resident);

  [[nodiscard]] TileExchange& courier(const Communicator& ranks);

  void finish();

  GemmReport report;
  std::vector<double> sums;  ///< for an all-reduce of floats

 private:
  std::shared_ptr<const void> keep_alive_;
  std::unique_ptr<Engine> engine_;
  GemmOptions options_;
  RunOptions transports_;
  GemmMemory memory_;
  std::array<Buffer, n_slots> buffers_;
  std::map<const Network*, std::unique_ptr<TileExchange>> exchanges_;
};

}  // namespace cementite::detail
