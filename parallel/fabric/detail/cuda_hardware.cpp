// The fabric test's Hardware for an NVIDIA GPU. Each job has its own stream and is timed by its own
// events.

#include <algorithm>
#include <deque>

#include "cementite/parallel/fabric/detail/cuda_kernels.hpp"
#include "cementite/parallel/fabric/detail/cuda_memory.hpp"
#include "cementite/parallel/halo/host_memory.hpp"

namespace cementite::detail {
namespace {

namespace kernels = fabric_kernels;

// The most copies to queue behind the gate. More could fill the driver's queue and block the host,
// which would then never open the gate.
constexpr int max_gated_copies = 128;

std::shared_ptr<CUevent_st> timing_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "making an event");
  return {event, cudaEventDestroy};
}

// The stream that runs one job, with its timing events.
struct JobStream {
  explicit JobStream(int gpu) : device(gpu) {}

  [[nodiscard]] cudaStream_t stream() const {
    return static_cast<cudaStream_t>(device.stream(Device::work));
  }

  Device device;
  std::shared_ptr<CUevent_st> begin = timing_event(), end = timing_event();
  Memory scratch = device.allocate(sizeof(kernels::ChaseState));
  CopyJob job = {};
  int queued = 0;  // the iterations that have been queued so far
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
    const auto format_version = [](int version) {
      return text(version / 1000, '.', version % 1000 / 10);
    };
    const std::string address = device().pci_address();
    return {text("GPU ", device().id(), " (", properties_.name, ", ", address, ')'),
            chassis_of(address),
            text("CUDA ", format_version(runtime), ", with a driver for ", format_version(driver)),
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

  Memory open(const BufferKind& kind, const BufferDescriptor& descriptor) override {
    if (kind.pooled) return pools_.open(kind, descriptor);
    if (kind.sharing == Sharing::fabric) return open_on_fabric(device().id(), descriptor);
    if (kind.sharing == Sharing::ipc) return device().open_memory(descriptor.handle);
    device().enable_peer(descriptor.device);
    return {Memory(), descriptor.address};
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

  // The same jobs must have run once without the gate. CUDA loads a kernel on first use, and
  // loading waits for all running kernels, including the gate.
  void prepare(const std::vector<CopyJob>& jobs, bool gate) override {
    check(cudaSetDevice(device().id()), "choosing the GPU");
    while (job_streams_.size() < jobs.size()) job_streams_.emplace_back(device().id());
    n_jobs_ = jobs.size();
    gated_ = gate;
    flags()[0] = kernels::closed;
    flags()[1] = kernels::closed;
    const int share = std::max<int>(1, max_gated_copies / std::max<std::size_t>(n_jobs_, 1));
    for (std::size_t k = 0; k < n_jobs_; ++k) {
      job_streams_[k].job = jobs[k];
      job_streams_[k].queued = 0;
      check(cudaMemsetAsync(job_streams_[k].scratch.get(), 0, sizeof(kernels::ChaseState),
                            job_streams_[k].stream()),
            "clearing a counter");
    }
    for (std::size_t k = 0; gate && k < n_jobs_; ++k) {
      kernels::wait_at_gate<<<1, 1, 0, job_streams_[k].stream()>>>(
          reinterpret_cast<int*>(gate_on_gpu_.get()));
      queue(job_streams_[k], share);
    }
  }

  void start() override {
    flags()[0] = kernels::open;
    for (bool more = true; more;) {
      more = false;
      for (std::size_t k = 0; k < n_jobs_; ++k) more = queue(job_streams_[k], 1) || more;
    }
  }

  std::vector<Timing> finish() override {
    std::vector<Timing> timings;
    for (std::size_t k = 0; k < n_jobs_; ++k) {
      const JobStream& job_stream = job_streams_[k];
      job_stream.device.finish(Device::work);
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, job_stream.begin.get(), job_stream.end.get()),
            "timing a copy");
      kernels::ChaseState chase{};
      copy(&chase, job_stream.scratch.get(), sizeof chase);
      const double chase_seconds = 1e-9 * static_cast<double>(chase.nanoseconds) +
                                   job_stream.job.delay * job_stream.job.iterations;
      timings.push_back(
          {job_stream.job.method == CopyMethod::latency ? chase_seconds : 1e-3 * milliseconds,
           chase.loads, chase.link});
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

  // Queues up to `most` iterations of a copy-engine job, or all iterations of a kernel job. Returns
  // whether iterations remain.
  bool queue(JobStream& job_stream, int most) const {
    const CopyJob& job = job_stream.job;
    if (job_stream.queued == job.iterations) return false;
    if (job_stream.queued == 0) {
      check(cudaEventRecord(job_stream.begin.get(), job_stream.stream()), "recording an event");
      if (job.delay > 0) job_stream.device.delay(Device::work, job.delay * job.iterations);
    }
    if (job.method == CopyMethod::ce) {
      for (; most > 0 && job_stream.queued < job.iterations; --most, ++job_stream.queued)
        job_stream.device.copy(Device::work, job.to, job.from, job.bytes);
    } else {
      launch(job_stream);
      job_stream.queued = job.iterations;
    }
    if (job_stream.queued < job.iterations) return true;
    check(cudaEventRecord(job_stream.end.get(), job_stream.stream()), "recording an event");
    return false;
  }

  void launch(const JobStream& job_stream) const {
    const auto& [method, to, from, bytes, iterations, delay] = job_stream.job;
    if (method == CopyMethod::sm) {
      kernels::copy<<<blocks(), kernels::threads, 0, job_stream.stream()>>>(to, from, bytes,
                                                                            iterations);
    } else if (method != CopyMethod::latency) {
      kernels::multicast<<<blocks(), kernels::threads, 0, job_stream.stream()>>>(method, to, from,
                                                                                 bytes, iterations);
    }
    const int n_launches = std::min({blocks(), iterations, 256});
    for (int active_block = 0; method == CopyMethod::latency && active_block < n_launches;
         ++active_block) {
      kernels::chase_pointers<<<blocks(), 1, 0, job_stream.stream()>>>(
          from, static_cast<unsigned>(bytes / link_bytes), active_block,
          (iterations + active_block) / n_launches,
          reinterpret_cast<kernels::ChaseState*>(job_stream.scratch.get()));
    }
    check(cudaGetLastError(), "launching a copy");
  }

  JobStream own_;
  Pools pools_;
  Memory gate_ = private_pages(4096);  // the two flags of kernels::wait_at_gate
  Memory gate_on_gpu_;
  cudaDeviceProp properties_{};
  std::deque<JobStream> job_streams_;
  std::size_t n_jobs_ = 0;
  bool gated_ = false;
};

}  // namespace

std::unique_ptr<Hardware> make_gpu_hardware(int gpu) { return std::make_unique<CudaHardware>(gpu); }

}  // namespace cementite::detail
