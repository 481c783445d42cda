// A GPU in the fabric test. Each job has a stream, and is timed by its own events.

#include <algorithm>
#include <deque>

#include "cementite/parallel/fabric/detail/cuda_kernels.hpp"
#include "cementite/parallel/fabric/detail/cuda_memory.hpp"
#include "cementite/parallel/halo/host_memory.hpp"

namespace cementite::detail {
namespace {

namespace kernels = fabric_kernels;

// More could fill the driver's queue, and then the host could never open the gate.
constexpr int most_behind_the_gate = 128;

std::shared_ptr<CUevent_st> timing_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "making an event");
  return {event, cudaEventDestroy};
}

struct Lane {
  explicit Lane(int gpu) : device(gpu) {}

  [[nodiscard]] cudaStream_t stream() const {
    return static_cast<cudaStream_t>(device.stream(Device::work));
  }

  Device device;
  std::shared_ptr<CUevent_st> begin = timing_event(), end = timing_event();
  Memory scratch = device.allocate(sizeof(kernels::Walk));
  Job job = {};
  int queued = 0;
};

class CudaHardware final : public Hardware {
 public:
  explicit CudaHardware(int gpu)
      : own_(gpu), pools_(own_.device), gate_on_gpu_(own_.device.pin(gate_, 4096)) {
    check(cudaGetDeviceProperties(&properties_, gpu), "asking for the GPU's properties");
  }

  [[nodiscard]] bool is_gpu() const override { return true; }

  [[nodiscard]] Identity identity() const override {
    int runtime = 0;
    int driver = 0;
    check(cudaRuntimeGetVersion(&runtime), "asking for its version");
    check(cudaDriverGetVersion(&driver), "asking for the driver's version");
    const auto spelled = [](int version) { return text(version / 1000, '.', version % 1000 / 10); };
    const std::string address = device().pci_address();
    return {text("GPU ", device().id(), " (", properties_.name, ", ", address, ')'),
            chassis_of(address),
            text("CUDA ", spelled(runtime), ", with a driver for ", spelled(driver)),
            device().uuid()};
  }

  Allocation allocate(const BufferKind& kind, std::size_t bytes) override {
    check(cudaSetDevice(device().id()), "choosing the GPU");
    if (kind.pooled) return pools_.allocate(kind, bytes);
    if (kind.sharing == Sharing::fabric)
      return allocate_on_fabric(device().id(), kind.memory, bytes);
    const Memory memory = device().allocate(bytes);
    return {memory,
            {bytes, memory.get(), device().id(),
             kind.sharing == Sharing::ipc ? device().export_memory(memory) : IpcHandle{}}};
  }

  Memory open(const BufferKind& kind, const Ticket& ticket) override {
    if (kind.pooled) return pools_.open(kind, ticket);
    if (kind.sharing == Sharing::fabric) return open_on_fabric(device().id(), ticket);
    if (kind.sharing == Sharing::ipc) return device().open_memory(ticket.handle);
    device().enable_peer(ticket.device);
    return {Memory(), ticket.address};
  }

  Replicas make_replicas(const Communicator& ranks, std::size_t bytes) override {
    cudaFuncAttributes built{};
    check(cudaFuncGetAttributes(&built, kernels::multicast), "asking about a kernel");
    if (built.ptxVersion < 90) throw GpuError("this build is for GPUs that are older than Hopper");
    return make_multicast(device().id(), ranks, bytes);
  }

  Memory pin(const Memory& host, std::size_t bytes) override { return device().pin(host, bytes); }

  void copy(void* to, const void* from, std::size_t bytes) override {
    device().copy(Device::work, to, from, bytes);
    device().finish(Device::work);
  }

  void fill(char* data, std::size_t bytes, const Pattern& pattern) override {
    kernels::fill<<<4 * blocks(), kernels::threads, 0, own_.stream()>>>(data, bytes, pattern);
    check(cudaGetLastError(), "filling a buffer");
    device().finish(Device::work);
  }

  std::optional<std::size_t> first_wrong_word(const char* data, std::size_t bytes,
                                              const Pattern& pattern) override {
    unsigned long long first = bytes;
    copy(own_.scratch.get(), &first, sizeof first);
    kernels::find_wrong<<<4 * blocks(), kernels::threads, 0, own_.stream()>>>(
        data, bytes, pattern, reinterpret_cast<unsigned long long*>(own_.scratch.get()));
    check(cudaGetLastError(), "checking a buffer");
    copy(&first, own_.scratch.get(), sizeof first);
    return first < bytes ? std::optional<std::size_t>(first) : std::nullopt;
  }

  // The same jobs must have run once without the gate, since loading a kernel waits for all others.
  void prepare(const std::vector<Job>& jobs, bool gate) override {
    check(cudaSetDevice(device().id()), "choosing the GPU");
    while (lanes_.size() < jobs.size()) lanes_.emplace_back(device().id());
    n_jobs_ = jobs.size();
    gated_ = gate;
    flags()[0] = kernels::closed;
    flags()[1] = kernels::closed;
    const int share = std::max<int>(1, most_behind_the_gate / std::max<std::size_t>(n_jobs_, 1));
    for (std::size_t k = 0; k < n_jobs_; ++k) {
      lanes_[k].job = jobs[k];
      lanes_[k].queued = 0;
      check(cudaMemsetAsync(lanes_[k].scratch.get(), 0, sizeof(kernels::Walk), lanes_[k].stream()),
            "clearing a counter");
    }
    for (std::size_t k = 0; gate && k < n_jobs_; ++k) {
      kernels::hold<<<1, 1, 0, lanes_[k].stream()>>>(reinterpret_cast<int*>(gate_on_gpu_.get()));
      queue(lanes_[k], share);
    }
  }

  void start() override {
    flags()[0] = kernels::open;
    for (bool more = true; more;) {
      more = false;
      for (std::size_t k = 0; k < n_jobs_; ++k) more = queue(lanes_[k], 1) || more;
    }
  }

  std::vector<Timing> finish() override {
    std::vector<Timing> timings;
    for (std::size_t k = 0; k < n_jobs_; ++k) {
      const Lane& lane = lanes_[k];
      lane.device.finish(Device::work);
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, lane.begin.get(), lane.end.get()), "timing a copy");
      kernels::Walk walk{};
      copy(&walk, lane.scratch.get(), sizeof walk);
      const double walked =
          1e-9 * static_cast<double>(walk.nanoseconds) + lane.job.delay * lane.job.iterations;
      timings.push_back({lane.job.method == CopyMethod::latency ? walked : 1e-3 * milliseconds,
                         walk.loads, walk.link});
    }
    if (gated_ && flags()[1] == kernels::timed_out) {
      throw GpuError("the gate stayed closed for 10 s; under a profiler, add --enableProfiling");
    }
    return timings;
  }

 private:
  [[nodiscard]] const Device& device() const { return own_.device; }
  [[nodiscard]] int blocks() const { return properties_.multiProcessorCount; }
  [[nodiscard]] volatile int* flags() const { return reinterpret_cast<int*>(gate_.get()); }

  // Up to that many of an engine's copies, or a kernel's all. Returns whether some are left.
  bool queue(Lane& lane, int most) const {
    const Job& job = lane.job;
    if (lane.queued == job.iterations) return false;
    if (lane.queued == 0) {
      check(cudaEventRecord(lane.begin.get(), lane.stream()), "recording an event");
      if (job.delay > 0) lane.device.delay(Device::work, job.delay * job.iterations);
    }
    if (job.method == CopyMethod::ce) {
      for (; most > 0 && lane.queued < job.iterations; --most, ++lane.queued)
        lane.device.copy(Device::work, job.to, job.from, job.bytes);
    } else {
      launch(lane);
      lane.queued = job.iterations;
    }
    if (lane.queued < job.iterations) return true;
    check(cudaEventRecord(lane.end.get(), lane.stream()), "recording an event");
    return false;
  }

  void launch(const Lane& lane) const {
    const auto& [method, to, from, bytes, iterations, delay] = lane.job;
    if (method == CopyMethod::sm) {
      kernels::copy<<<blocks(), kernels::threads, 0, lane.stream()>>>(to, from, bytes, iterations);
    } else if (method != CopyMethod::latency) {
      kernels::multicast<<<blocks(), kernels::threads, 0, lane.stream()>>>(method, to, from, bytes,
                                                                           iterations);
    }
    const int turns = std::min({blocks(), iterations, 256});
    for (int turn = 0; method == CopyMethod::latency && turn < turns; ++turn) {
      kernels::follow<<<blocks(), 1, 0, lane.stream()>>>(
          from, static_cast<unsigned>(bytes / link_bytes), turn, (iterations + turn) / turns,
          reinterpret_cast<kernels::Walk*>(lane.scratch.get()));
    }
    check(cudaGetLastError(), "launching a copy");
  }

  Lane own_;
  Pools pools_;
  Memory gate_ = private_pages(4096);  // whether it is open, and whether it has timed out
  Memory gate_on_gpu_;
  cudaDeviceProp properties_{};
  std::deque<Lane> lanes_;
  std::size_t n_jobs_ = 0;
  bool gated_ = false;
};

}  // namespace

std::unique_ptr<Hardware> make_gpu_hardware(int gpu) { return std::make_unique<CudaHardware>(gpu); }

}  // namespace cementite::detail
