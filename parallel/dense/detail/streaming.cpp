// The out-of-core local product. Operands in host memory are streamed through the GPU in blocks.
// Each operand is double-buffered, so that one block is transferred while another is multiplied.

#include <algorithm>
#include <utility>

#include "cementite/parallel/dense/detail/products.hpp"

namespace cementite::detail {
namespace {

// The block sizes along one dimension of the product. They double from `least` up to `most` at the
// start and halve towards the end, which shortens the filling and draining of the pipeline.
struct BlockSizes {
  GlobalIndex total;
  GlobalIndex least = total;
  GlobalIndex most = total;

  [[nodiscard]] GlobalIndex extent_at(GlobalIndex start) const {
    const GlobalIndex ramp = std::min(start, (total - start) / 2) / least * least;
    return std::min({std::max(ramp, least), most, total - start});
  }
};

struct Blocking {
  BlockSizes m, n, k;
};

// Blocks are as large as the budget allows, so that few are transferred twice. Only the longest
// dimension is divided finely, because the first transfer and the last product overlap with
// nothing.
Blocking choose_blocking(const Product& p, std::size_t budget) {
  Blocking blocks{{p.c.rows}, {p.c.columns}, {p.inner_size()}};
  const auto bytes = [&] {
    const GlobalIndex m = blocks.m.most, n = blocks.n.most, k = blocks.k.most;
    return 2 * bytes_of(p.c.type) *
           ((p.a.resident ? 0 : m * k) + (p.b.resident ? 0 : k * n) + (p.c.resident ? 0 : m * n));
  };
  const auto longest = [&]() -> BlockSizes& {
    const GlobalIndex m = p.a.resident && p.c.resident ? 0 : blocks.m.most;
    const GlobalIndex n = p.b.resident && p.c.resident ? 0 : blocks.n.most;
    const GlobalIndex k = p.a.resident && p.b.resident ? 0 : blocks.k.most;
    return k >= std::max(m, n) ? blocks.k : m >= n ? blocks.m : blocks.n;
  };
  constexpr GlobalIndex least_bytes = 16 << 20;
  constexpr GlobalIndex grain = 256;
  BlockSizes& along = longest();
  const GlobalIndex steps = std::clamp<GlobalIndex>(bytes() / least_bytes, 1, 32);
  along.least = std::min(along.total, (along.total / steps / grain + 1) * grain);
  // Long runs within a column transfer faster. But the download of a block of C lags behind by that
  // block's size, so blocks of a streamed C grow less.
  const GlobalIndex growth = &along == &blocks.k || p.c.resident ? 8 : 2;
  along.most = std::clamp(along.total / 3, along.least, growth * along.least);
  while (std::cmp_greater(bytes(), budget)) {
    BlockSizes& sizes = longest();
    sizes.most = (sizes.most + 1) / 2;
  }
  return blocks;
}

// Each staging buffer has two events: its contents are ready, and they have been consumed.
int ready(int slot) { return 2 * slot; }
int consumed(int slot) { return 2 * slot + 1; }

void upload(Engine& engine, int slot, const Block& staged, const Block& original) {
  engine.wait(Engine::upload, consumed(slot));
  engine.copy(Engine::upload, staged, original);
  engine.record(Engine::upload, ready(slot));
  engine.wait(Engine::work, ready(slot));
}

// Views a staging buffer with the size of `original`. The buffer is reserved for the largest block
// at once, although the first blocks are smaller.
Block stage(GemmWorkspace& workspace, int slot, const Block& original, const Tile& largest) {
  const Block buffer = workspace.block(slot, largest, original.type);
  return Block::packed(buffer.data, original.size(), original.type, buffer.resident);
}

// Uploads the blocks of A or B into two alternating staging buffers.
class InputStager {
 public:
  InputStager(GemmWorkspace& workspace, int first_slot, const Tile& largest)
      : workspace_(workspace), slot_(first_slot + 1), largest_(largest) {}

  // Returns a resident block with the contents of `original`.
  Block fetch(const Block& original) {
    if (original.resident) return original;
    if (original == original_) return staged_;
    slot_ ^= 1;
    original_ = original;
    staged_ = stage(workspace_, slot_, original, largest_);
    upload(workspace_.engine(), slot_, staged_, original);
    return staged_;
  }

  // Lets the current buffer be overwritten once the products queued so far are done.
  void release() {
    if (!original_.empty()) workspace_.engine().record(Engine::work, consumed(slot_));
  }

 private:
  GemmWorkspace& workspace_;
  int slot_;
  Tile largest_;
  Block original_, staged_;
};

// Holds the blocks of C in two alternating staging buffers, and downloads them. A download into
// pageable memory blocks the host, so it is deferred until the next block's first product is
// queued.
class OutputStager {
 public:
  OutputStager(GemmWorkspace& workspace, const Tile& largest)
      : workspace_(workspace), engine_(workspace.engine()), largest_(largest) {
    // The previous product may still be downloading entries that this one will upload.
    for (const int slot : {slot_ ^ 1, slot_}) engine_.wait(Engine::upload, consumed(slot));
  }

  Block open(const Block& original, bool is_read) {
    if (original.resident) return original;
    slot_ ^= 1;
    const Block staged = stage(workspace_, slot_, original, largest_);
    engine_.wait(Engine::work, consumed(slot_));
    if (is_read) upload(engine_, slot_, staged, original);
    return staged;
  }

  void close(const Block& original, const Block& staged) {
    if (original.resident) return;
    engine_.record(Engine::work, ready(slot_));
    finished_ = Finished{slot_, original, staged};
  }

  void flush() {
    if (!finished_) return;
    engine_.wait(Engine::download, ready(finished_->slot));
    engine_.copy(Engine::download, finished_->original, finished_->staged);
    engine_.record(Engine::download, consumed(finished_->slot));
    finished_.reset();
  }

 private:
  struct Finished {
    int slot;
    Block original, staged;
  };

  GemmWorkspace& workspace_;
  Engine& engine_;
  Tile largest_;
  int slot_ = GemmWorkspace::stage_c + 1;
  std::optional<Finished> finished_;
};

void stream(GemmWorkspace& workspace, const Product& p) {
  const Blocking blocks = choose_blocking(p, workspace.options().staging_bytes);
  InputStager stager_a(workspace, GemmWorkspace::stage_a, {0, 0, blocks.m.most, blocks.k.most});
  InputStager stager_b(workspace, GemmWorkspace::stage_b, {0, 0, blocks.k.most, blocks.n.most});
  OutputStager stager_c(workspace, {0, 0, blocks.m.most, blocks.n.most});
  for (GlobalIndex j = 0, n = 0; j < p.c.columns; j += n) {
    n = blocks.n.extent_at(j);
    for (GlobalIndex i = 0, m = 0; i < p.c.rows; i += m) {
      m = blocks.m.extent_at(i);
      const Block original = p.c.part({i, j, m, n});
      const Block c = stager_c.open(original, p.beta != 0.0);
      for (GlobalIndex l = 0, k = 0; l < p.inner_size(); l += k) {
        k = blocks.k.extent_at(l);
        const Block a = stager_a.fetch(p.a.part(p.op_a, {i, l, m, k}));
        const Block b = stager_b.fetch(p.b.part(p.op_b, {l, j, k, n}));
        workspace.engine().multiply({p.op_a, p.op_b, p.alpha, a, b, l == 0 ? p.beta : 1.0, c});
        stager_a.release();
        stager_b.release();
        stager_c.flush();
      }
      stager_c.close(original, c);
    }
  }
  stager_c.flush();
}

}  // namespace

void multiply(GemmWorkspace& workspace, const Product& p) {
  if (!p.vanishes()) {
    if (p.a.resident && p.b.resident && p.c.resident) return workspace.engine().multiply(p);
    return stream(workspace, p);
  }
  if (p.c.empty() || p.beta == 1.0) return;
  if (p.c.resident) return workspace.engine().update(scaling(p.c, p.beta));
  workspace.finish();
  HostEngine().update(scaling(p.c, p.beta));
}

}  // namespace cementite::detail
