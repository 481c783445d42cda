#include "dense/rig.hpp"

#include <deque>
#include <set>

#include "cementite/parallel/runtime/network.hpp"
#include "cementite/parallel/runtime/threads.hpp"

namespace cementite::test {
namespace {

using detail::Block;
using detail::Product;
using detail::TileUpdate;

class PretendedGpu : public detail::HostEngine {
 public:
  explicit PretendedGpu(bool eager_transfers) : eager_transfers_(eager_transfers) {}

  [[nodiscard]] bool has_own_memory() const override { return true; }
  [[nodiscard]] bool holds(const char*, const void* data) const override {
    return own_->contains(data);
  }

  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes, bool resident) const override {
    char* memory = new char[bytes];
    std::fill_n(memory, bytes, -1);  // NaN
    if (resident) own_->insert(memory);
    return {memory, [own = own_](const char* block) {
              own->erase(block);
              delete[] block;
            }};
  }

  void multiply(const Product& p) override {
    EXPECT_TRUE(p.a.resident && p.b.resident && p.c.resident);
    push(work, [=] { HostEngine().multiply(p); });
  }

  void update(const TileUpdate& b) override {
    EXPECT_TRUE(b.to.resident && b.from.resident && b.addend.resident);
    push(work, [=] { HostEngine().update(b); });
  }

  void copy(Queue queue, const Block& to, const Block& from) override {
    push(queue, [=] { HostEngine().copy(queue, to, from); });
    if (eager_transfers_ && queue != work) finish(queue);
  }

  void record(Queue queue, int event) override {
    events_.at(event) = {queue, queues_[queue].size()};
  }

  void wait(Queue queue, int event) override {
    push(queue, [this, point = events_.at(event)] { run(point.first, point.second); });
  }

  void finish(Queue queue) override { run(queue, queues_[queue].size()); }

 private:
  void push(Queue queue, std::function<void()> task) { queues_[queue].push_back(std::move(task)); }

  void run(Queue queue, std::size_t until) {
    while (done_[queue] < until) queues_[queue][done_[queue]++]();
  }

  bool eager_transfers_;
  std::shared_ptr<std::set<const void*>> own_ = std::make_shared<std::set<const void*>>();
  std::array<std::deque<std::function<void()>>, 3> queues_;
  std::array<std::size_t, 3> done_{};
  std::array<std::pair<Queue, std::size_t>, n_events> events_{};
};

// The links of a host device do each thing at once, so this does too.
class LinkedGpu final : public PretendedGpu {
 public:
  LinkedGpu() : PretendedGpu(true) {}

  [[nodiscard]] const detail::Device* device() const override { return &device_; }
  void multiply(const Product& p) override { HostEngine().multiply(p); }
  void update(const TileUpdate& b) override { HostEngine().update(b); }
  void copy(Queue queue, const Block& to, const Block& from) override {
    HostEngine().copy(queue, to, from);
  }

 private:
  detail::Device device_{0};
};

}  // namespace

void on_ranks(const std::function<void(const Communicator&)>& body) {
  if (const Communicator world = Communicator::launched(); world.size() > 1) return body(world);
  for (int count = 1; count <= 5; ++count) {
    detail::run_threads(count, !detail::Device::is_gpu, [&](const Communicator& ranks) {
      SCOPED_TRACE(detail::text("rank ", ranks.rank(), " of ", count));
      body(ranks);
    });
  }
}

std::vector<Machine> machines() {
  if (detail::Device::is_gpu) return {Machine::host, Machine::gpu};
  return {Machine::host, Machine::late_gpu, Machine::eager_transfers};
}

GemmContext make_context(Machine machine, const GemmOptions& options, HaloTransport transport) {
  if (machine == Machine::host) return GemmContext(Processor::host, options);
  auto engine = machine == Machine::gpu ? detail::make_gpu_engine(0, nullptr)
                : machine == Machine::linked
                    ? std::make_unique<LinkedGpu>()
                    : std::make_unique<PretendedGpu>(machine == Machine::eager_transfers);
  return GemmContext(std::make_unique<detail::GemmWorkspace>(
      std::move(engine), options, RunOptions{.transport = transport, .require_transport = true}));
}

Placed::Placed(const GemmContext& context, const Block& home, bool on_device)
    : engine_(context.workspace().engine()), home_(home), block_(home) {
  // Half of a GPU's host operands are pinned, whose copies do not hold up the host.
  const bool pinned = detail::Device::is_gpu && home.rows % 2 == 0;
  if (!(on_device || pinned) || !engine_.has_own_memory() || home.empty()) return;
  memory_ = engine_.allocate(home.rows * bytes_of(home.type), on_device);
  block_.data = static_cast<char*>(memory_.get());
  engine_.copy(detail::Engine::work, block_, home_);
  engine_.finish(detail::Engine::work);
}

void Placed::fetch() const {
  if (!memory_) return;
  engine_.copy(detail::Engine::download, home_, block_);
  engine_.finish(detail::Engine::download);
}

}  // namespace cementite::test
