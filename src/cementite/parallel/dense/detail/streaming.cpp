// A local product whose operands need not be resident. Each has two stages, so that one block
// travels while the other is multiplied.

#include <algorithm>
#include <utility>

#include "cementite/parallel/dense/detail/products.hpp"

namespace cementite::detail {
namespace {

struct Extents {
  GlobalIndex m, n, k;
};

// The blocks are as large as the memory allows, so that few travel twice. Then the longest
// direction is cut finely, since the first transfer and the last product overlap with nothing.
Extents block_extents(const Product& p, std::size_t budget) {
  Extents block{p.c.rows, p.c.columns, p.depth()};
  const auto bytes = [&] {
    return 2 * bytes_of(p.c.type) *
           ((p.a.resident ? 0 : block.m * block.k) + (p.b.resident ? 0 : block.k * block.n) +
            (p.c.resident ? 0 : block.m * block.n));
  };
  const auto longest = [&]() -> GlobalIndex& {
    const GlobalIndex m = p.a.resident && p.c.resident ? 0 : block.m;
    const GlobalIndex n = p.b.resident && p.c.resident ? 0 : block.n;
    const GlobalIndex k = p.a.resident && p.b.resident ? 0 : block.k;
    return k >= std::max(m, n) ? block.k : m >= n ? block.m : block.n;
  };
  constexpr GlobalIndex least_bytes = 16 << 20;
  constexpr GlobalIndex grain = 256;
  GlobalIndex& along = longest();
  const GlobalIndex steps = std::clamp<GlobalIndex>(bytes() / least_bytes, 1, 32);
  along = std::min(along, (along / steps / grain + 1) * grain);
  while (std::cmp_greater(bytes(), budget)) {
    GlobalIndex& extent = longest();
    extent = (extent + 1) / 2;
  }
  return block;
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

// The two stages of A or B.
class Feed {
 public:
  Feed(Workshop& workshop, int first_slot) : workshop_(workshop), slot_(first_slot + 1) {}

  Block fetch(const Block& home) {
    if (home.resident) return home;
    if (home == home_) return staged_;
    slot_ ^= 1;
    home_ = home;
    staged_ = workshop_.block(slot_, home.size(), home.type);
    upload(workshop_.engine(), slot_, staged_, home);
    return staged_;
  }

  void release() {
    if (!home_.empty()) workshop_.engine().record(Engine::work, spent(slot_));
  }

 private:
  Workshop& workshop_;
  int slot_;
  Block home_, staged_;
};

// The two stages of C. A download into pageable memory holds up the host, so it is put off until
// the next block has its first product queued.
class Drain {
 public:
  explicit Drain(Workshop& workshop) : workshop_(workshop), engine_(workshop.engine()) {
    // The product before may still be writing what this one reads.
    for (const int slot : {slot_ ^ 1, slot_}) engine_.wait(Engine::upload, spent(slot));
  }

  Block open(const Block& home, bool is_read) {
    if (home.resident) return home;
    slot_ ^= 1;
    const Block staged = workshop_.block(slot_, home.size(), home.type);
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

  Workshop& workshop_;
  Engine& engine_;
  int slot_ = Workshop::stage_c + 1;
  std::optional<Finished> finished_;
};

void stream(Workshop& workshop, const Product& p) {
  const Extents block = block_extents(p, workshop.options().staging_bytes);
  Feed feed_a(workshop, Workshop::stage_a);
  Feed feed_b(workshop, Workshop::stage_b);
  Drain drain(workshop);
  for (GlobalIndex j = 0; j < p.c.columns; j += block.n) {
    const GlobalIndex n = std::min(block.n, p.c.columns - j);
    for (GlobalIndex i = 0; i < p.c.rows; i += block.m) {
      const GlobalIndex m = std::min(block.m, p.c.rows - i);
      const Block home = p.c.part({i, j, m, n});
      const Block c = drain.open(home, p.beta != 0.0);
      for (GlobalIndex l = 0; l < p.depth(); l += block.k) {
        const GlobalIndex k = std::min(block.k, p.depth() - l);
        const Block a = feed_a.fetch(p.a.part(p.op_a, {i, l, m, k}));
        const Block b = feed_b.fetch(p.b.part(p.op_b, {l, j, k, n}));
        workshop.engine().multiply({p.op_a, p.op_b, p.alpha, a, b, l == 0 ? p.beta : 1.0, c});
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

void multiply(Workshop& workshop, const Product& p) {
  if (!p.vanishes()) {
    if (p.a.resident && p.b.resident && p.c.resident) return workshop.engine().multiply(p);
    return stream(workshop, p);
  }
  if (p.c.empty() || p.beta == 1.0) return;
  if (p.c.resident) return workshop.engine().blend(scaling(p.c, p.beta));
  workshop.finish();
  HostEngine().blend(scaling(p.c, p.beta));
}

}  // namespace cementite::detail
