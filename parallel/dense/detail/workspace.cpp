// Validates the options of a GemmContext, and manages its buffers.

#include "cementite/parallel/dense/detail/workspace.hpp"

namespace cementite::detail {

GemmWorkspace::GemmWorkspace(std::unique_ptr<Engine> engine, GemmOptions options,
                             RunOptions transports, std::shared_ptr<const void> keep_alive)
    : keep_alive_(std::move(keep_alive)),
      engine_(std::move(engine)),
      transports_(std::move(transports)) {
  set_options(std::move(options));
}

void GemmWorkspace::set_options(GemmOptions options) {
  if (options.path == GemmPath::local) {
    throw InputError("the path cannot be set to local; use auto, ring or reduce");
  }
  for (const GlobalIndex edge : {options.tile, options.least_tile}) {
    if (edge >= 0 && edge <= 1 << 30) continue;
    throw InputError(text("a tile's edge is ", edge, "; give 1 to 2^30, or 0 for the default"));
  }
  if (options.staging_bytes < 1024) {
    throw InputError(text("staging_bytes is ", options.staging_bytes, "; give 1024 or more"));
  }
  const bool gpu = engine_->has_own_memory();
  if (options.tile == 0) options.tile = gpu ? 4096 : 2048;
  if (options.least_tile == 0) options.least_tile = gpu ? 375 : 150;
  options_ = std::move(options);
}

char* GemmWorkspace::reserve(Buffer& buffer, std::size_t bytes, bool resident) {
  if (bytes <= buffer.bytes) return static_cast<char*>(buffer.memory.get());
  finish();  // queued work may still use the old buffer
  const bool on_device = resident && engine_->has_own_memory();
  std::size_t& total = on_device ? memory_.device_bytes : memory_.host_bytes;
  total -= buffer.bytes;
  buffer = {};
  const GemmOptions::Allocator& own =
      on_device ? options_.device_allocator : options_.host_allocator;
  buffer.memory = own ? own(bytes) : engine_->allocate(bytes, resident);
  if (!buffer.memory) {
    throw MemoryError(text("there is no room for ", bytes, " bytes on the ",
                           on_device ? "GPU" : "host",
                           " for a dense product; lower its options tile or staging_bytes"));
  }
  buffer.bytes = bytes;
  total += bytes;
  ++memory_.allocations;
  return static_cast<char*>(buffer.memory.get());
}

Block GemmWorkspace::block(int slot, const Tile& size, ScalarType type) {
  const bool resident = slot < host_tile || !engine_->has_own_memory();
  char* data = reserve(buffers_[slot], size.area() * bytes_of(type), resident);
  return Block::packed(data, size, type, resident);
}

Block GemmWorkspace::on_host(const Block& resident) {
  if (!engine_->has_own_memory()) return resident;
  const Block copy = block(host_tile, resident.size(), resident.type);
  engine_->copy(Engine::work, copy, resident);
  engine_->finish(Engine::work);
  return copy;
}

TileExchange& GemmWorkspace::tile_exchange(const Communicator& ranks) {
  auto& found = exchanges_[ranks.network()];
  if (!found) found = make_exchange(*this, ranks, transports_);
  return *found;
}

void GemmWorkspace::finish() {
  for (const auto queue : {Engine::upload, Engine::work, Engine::download}) engine_->finish(queue);
}

}  // namespace cementite::detail
