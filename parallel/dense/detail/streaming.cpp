// A local product whose operands need not be resident. Each has two stages, so that one block
// travels while the other is multiplied.

#include <algorithm>
#include <utility>

#include "cementite/parallel/dense/detail/products.hpp"

namespace cementite::detail {
namespace {

// One direction's blocks double in size from its start, and halve towards its end.
struct Cuts {
  GlobalIndex total;
  GlobalIndex least = total;
  GlobalIndex most = total;

  [[nodiscard]] GlobalIndex extent_at(GlobalIndex start) const {
    const GlobalIndex ramp = std::min(start, (total - start) / 2) / least * least;
    return std::min({std::max(ramp, least), most, total - start});
  }
};

struct Blocks {
  Cuts m, n, k;
};

// The blocks are as large as the memory allows, so that few travel twice. Then the longest
// direction is cut finely, since the first transfer and the last product overlap with nothing.
Blocks cut_into_blocks(const Product& p, std::size_t budget) {
  Blocks blocks{{p.c.rows}, {p.c.columns}, {p.depth()}};
  const auto bytes = [&] {
    const GlobalIndex m = blocks.m.most, n = blocks.n.most, k = blocks.k.most;
    return 2 * bytes_of(p.c.type) *
           ((p.a.resident ? 0 : m * k) + (p.b.resident ? 0 : k * n) + (p.c.resident ? 0 : m * n));
  };
  const auto longest = [&]() -> Cuts& {
    const GlobalIndex m = p.a.resident && p.c.resident ? 0 : blocks.m.most;
    const GlobalIndex n = p.b.resident && p.c.resident ? 0 : blocks.n.most;
    const GlobalIndex k = p.a.resident && p.b.resident ? 0 : blocks.k.most;
    return k >= std::max(m, n) ? blocks.k : m >= n ? blocks.m : blocks.n;
  };
  constexpr GlobalIndex least_bytes = 16 << 20;
  constexpr GlobalIndex grain = 256;
  Cuts& along = longest();
  const GlobalIndex steps = std::clamp<GlobalIndex>(bytes() / least_bytes, 1, 32);
  along.least = std::min(along.total, (along.total / steps / grain + 1) * grain);
  // Long pieces of columns travel faster. But the download of a block of C lags by its size.
  const GlobalIndex growth = &along == &blocks.k || p.c.resident ? 8 : 2;
  along.most = std::clamp(along.total / 3, along.least, growth * along.least);
  while (std::cmp_greater(bytes(), budget)) {
    Cuts& cuts = longest();
    cuts.most = (cuts.most + 1) / 2;
  }
  return blocks;
}

// A slot's two marks say that its contents are ready, and that they are no longer needed.
int ready(int slot) { return 2 * slot; }
int spent(int slot) { return 2 * slot + 1; }

void upload(Engine& engine, int slot, const Block& staged, const Block& home) {
  engine.wait(Engine::upload, spent(slot));
  engine.copy(Engine::upload, staged, home);
  engine.record(Engine::upload, ready(slot));
  engine.wait(Engine::work, ready(slot));
}

// A stage is made for the largest block at once, though the first ones are smaller.
Block stage(GemmWorkspace& workspace, int slot, const Block& home, const Tile& largest) {
  const Block room = workspace.block(slot, largest, home.type);
  return Block::packed(room.data, home.size(), home.type, room.resident);
}

// The two stages of A or B.
class Feed {
 public:
  Feed(GemmWorkspace& workspace, int first_slot, const Tile& largest)
      : workspace_(workspace), slot_(first_slot + 1), largest_(largest) {}

  Block fetch(const Block& home) {
    if (home.resident) return home;
    if (home == home_) return staged_;
    slot_ ^= 1;
    home_ = home;
    staged_ = stage(workspace_, slot_, home, largest_);
    upload(workspace_.engine(), slot_, staged_, home);
    return staged_;
  }

  void release() {
    if (!home_.empty()) workspace_.engine().record(Engine::work, spent(slot_));
  }

 private:
  GemmWorkspace& workspace_;
  int slot_;
  Tile largest_;
  Block home_, staged_;
};

// The two stages of C. A download into pageable memory holds up the host, so it is put off until
// the next block has its first product queued.
class Drain {
 public:
  Drain(GemmWorkspace& workspace, const Tile& largest)
      : workspace_(workspace), engine_(workspace.engine()), largest_(largest) {
    // The product before may still be writing what this one reads.
    for (const int slot : {slot_ ^ 1, slot_}) engine_.wait(Engine::upload, spent(slot));
  }

  Block open(const Block& home, bool is_read) {
    if (home.resident) return home;
    slot_ ^= 1;
    const Block staged = stage(workspace_, slot_, home, largest_);
    engine_.wait(Engine::work, spent(slot_));
    if (is_read) upload(engine_, slot_, staged, home);
    return staged;
  }

  void close(const Block& home, const Block& staged) {
    if (home.resident) return;
    engine_.record(Engine::work, ready(slot_));
    finished_ = Finished{slot_, home, staged};
  }

  void flush() {
    if (!finished_) return;
    engine_.wait(Engine::download, ready(finished_->slot));
    engine_.copy(Engine::download, finished_->home, finished_->staged);
    engine_.record(Engine::download, spent(finished_->slot));
    finished_.reset();
  }

 private:
  struct Finished {
    int slot;
    Block home, staged;
  };

  GemmWorkspace& workspace_;
  Engine& engine_;
  Tile largest_;
  int slot_ = GemmWorkspace::stage_c + 1;
  std::optional<Finished> finished_;
};

void stream(GemmWorkspace& workspace, const Product& p) {
  const Blocks blocks = cut_into_blocks(p, workspace.options().staging_bytes);
  Feed feed_a(workspace, GemmWorkspace::stage_a, {0, 0, blocks.m.most, blocks.k.most});
  Feed feed_b(workspace, GemmWorkspace::stage_b, {0, 0, blocks.k.most, blocks.n.most});
  Drain drain(workspace, {0, 0, blocks.m.most, blocks.n.most});
  for (GlobalIndex j = 0, n = 0; j < p.c.columns; j += n) {
    n = blocks.n.extent_at(j);
    for (GlobalIndex i = 0, m = 0; i < p.c.rows; i += m) {
      m = blocks.m.extent_at(i);
      const Block home = p.c.part({i, j, m, n});
      const Block c = drain.open(home, p.beta != 0.0);
      for (GlobalIndex l = 0, k = 0; l < p.depth(); l += k) {
        k = blocks.k.extent_at(l);
        const Block a = feed_a.fetch(p.a.part(p.op_a, {i, l, m, k}));
        const Block b = feed_b.fetch(p.b.part(p.op_b, {l, j, k, n}));
        workspace.engine().multiply({p.op_a, p.op_b, p.alpha, a, b, l == 0 ? p.beta : 1.0, c});
        feed_a.release();
        feed_b.release();
        drain.flush();
      }
      drain.close(home, c);
    }
  }
  drain.flush();
}

}  // namespace

void multiply(GemmWorkspace& workspace, const Product& p) {
  if (!p.vanishes()) {
    if (p.a.resident && p.b.resident && p.c.resident) return workspace.engine().multiply(p);
    return stream(workspace, p);
  }
  if (p.c.empty() || p.beta == 1.0) return;
  if (p.c.resident) return workspace.engine().blend(scaling(p.c, p.beta));
  workspace.finish();
  HostEngine().blend(scaling(p.c, p.beta));
}

}  // namespace cementite::detail
