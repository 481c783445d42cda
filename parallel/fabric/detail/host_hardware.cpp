// The fabric test's Hardware for the host. memcpy replaces the copy engine, a loop replaces the
// copy kernel, and each job runs on its own thread.

#include <chrono>
#include <cstring>
#include <future>
#include <thread>

#include "cementite/core/error.hpp"
#include "cementite/parallel/fabric/detail/hardware.hpp"
#include "cementite/parallel/halo/host_memory.hpp"

namespace cementite::detail {
namespace {

// The stores are volatile, so that the compiler does not turn the loop into memcpy.
void copy_by_words(volatile char* to, const char* from, std::size_t bytes) {
  using Word [[gnu::vector_size(16), gnu::may_alias]] = std::uint64_t;
  for (std::size_t k = 0; k < bytes / 16; ++k)
    reinterpret_cast<volatile Word*>(to)[k] = reinterpret_cast<const Word*>(from)[k];
  for (std::size_t k = bytes / 16 * 16; k < bytes; ++k) to[k] = from[k];
}

Timing run(const CopyJob& job) {
  Timing timing;
  const auto chase_pointers = [&](int loads) {
    for (int k = 0; k < loads; ++k, ++timing.loads) {
      timing.link =
          *reinterpret_cast<const volatile std::uint32_t*>(job.from + timing.link * link_bytes);
      if (timing.link >= job.bytes / link_bytes)
        timing.link = 0;  // a corrupted chain must not cause a read out of bounds
    }
  };
  if (job.method == CopyMethod::latency) chase_pointers(warm_up_loads);
  const auto start = std::chrono::steady_clock::now();
  if (job.delay > 0)
    std::this_thread::sleep_for(std::chrono::duration<double>(job.delay * job.iterations));
  if (job.method == CopyMethod::latency) chase_pointers(job.iterations);
  for (int k = 0; k < job.iterations && job.method != CopyMethod::latency; ++k) {
    if (job.method == CopyMethod::sm) {
      copy_by_words(job.to, job.from, job.bytes);
    } else {
      std::memcpy(job.to, job.from, job.bytes);
    }
  }
  timing.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return timing;
}

class HostHardware final : public Hardware {
 public:
  [[nodiscard]] bool is_gpu() const override { return false; }
  [[nodiscard]] Identity identity() const override { return {"host memory"}; }

  Allocation allocate(const BufferKind& kind, std::size_t bytes) override {
    if (kind.memory != FabricMemory::device || kind.pooled || kind.sharing > Sharing::pointer)
      refuse();
    const Memory pages = private_pages(bytes);
    return {pages, {bytes, pages.get()}};
  }

  Memory open(const BufferKind&, const BufferDescriptor& descriptor) override {
    return {Memory(), descriptor.address};
  }
  Replicas make_replicas(const Communicator&, std::size_t) override { refuse(); }
  Memory pin(const Memory& host, std::size_t) override { return host; }
  void copy(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  void fill(char* data, std::size_t bytes, const Pattern& pattern) override {
    const Pattern own = pattern;  // a copy, which the stores to `data` cannot alias
    for (std::size_t k = 0; 4 * k < bytes; ++k) own.put(data, bytes, k);
  }

  std::optional<std::size_t> first_wrong_word(const char* data, std::size_t bytes,
                                              const Pattern& pattern) override {
    for (std::size_t k = 0; 4 * k < bytes; ++k) {
      if (!pattern.holds(data, bytes, k)) return k;
    }
    return std::nullopt;
  }

  void prepare(const std::vector<CopyJob>& jobs, bool) override { jobs_ = jobs; }

  void start() override {
    running_.clear();
    for (const CopyJob& job : jobs_) running_.push_back(std::async(std::launch::async, run, job));
  }

  std::vector<Timing> finish() override {
    std::vector<Timing> timings;
    timings.reserve(running_.size());
    for (auto& job : running_) timings.push_back(job.get());
    return timings;
  }

 private:
  [[noreturn]] static void refuse() { throw Error("there is no GPU"); }

  std::vector<CopyJob> jobs_;
  std::vector<std::future<Timing>> running_;
};

}  // namespace

std::unique_ptr<Hardware> make_host_hardware() { return std::make_unique<HostHardware>(); }

}  // namespace cementite::detail
