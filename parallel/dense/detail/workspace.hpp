#pragma once

// The state behind a GemmContext: its engine, its buffers and its tile exchanges.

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
  /// The buffers. Each `stage_` slot is the first of a pair, which double-buffers one operand of
  /// `multiply`. The slots from `host_tile` on lie in host memory, and all others are resident.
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

  /// `keep_alive` is released after all other members, for whatever the engine depends on.
  GemmWorkspace(std::unique_ptr<Engine> engine, GemmOptions options, RunOptions transports,
                std::shared_ptr<const void> keep_alive = nullptr);

  [[nodiscard]] Engine& engine() const { return *engine_; }
  [[nodiscard]] const GemmOptions& options() const { return options_; }
  void set_options(GemmOptions options);
  [[nodiscard]] const GemmMemory& memory() const { return memory_; }

  /// Grows `buffer` to at least `bytes`, which discards its contents. Throws a MemoryError if the
  /// allocation fails.
  char* reserve(Buffer& buffer, std::size_t bytes, bool resident);
  /// Views a slot's buffer as a packed block of that size, and grows the buffer if necessary.
  Block block(int slot, const Tile& size, ScalarType type);

  /// Returns a block that the host may read at once: the argument itself, or on a GPU a packed copy
  /// in the slot `host_tile`.
  Block on_host(const Block& resident);

  /// The exchange for a communicator, which is created on first use.
  [[nodiscard]] TileExchange& tile_exchange(const Communicator& ranks);

  /// Waits for all queues of the engine.
  void finish();

  GemmReport report;
  std::vector<double> sums;  ///< scratch space for the all-reduce of single-precision tiles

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
