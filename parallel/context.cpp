// Builds a context: starts Kokkos, chooses the GPU and its streams, and binds the part to CPUs.

#include "cementite/parallel/context.hpp"

#include <cstdlib>
#include <iostream>
#include <mutex>
#include <optional>

#include "cementite/core/device/cuda.hpp"
#include "cementite/core/error.hpp"
#include "cementite/core/host/thread_count.hpp"
#include "cementite/parallel/binding/gpu_affinity.hpp"
#include "cementite/parallel/binding/rank_binding.hpp"
#include "cementite/parallel/binding/shared_cpus.hpp"
#include "cementite/parallel/dense/detail/workspace.hpp"
#include "cementite/parallel/halo/halo_context.hpp"
#include "cementite/parallel/runtime/address_faults.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite {
namespace {

using detail::choose_gpu;
using detail::Device;
using detail::text;

// Initialises Kokkos, and finalises it when the last context releases this object.
class KokkosOwner {
 public:
  KokkosOwner(int& argc, char** argv) {
#ifdef KOKKOS_ENABLE_OPENMP
    // Kokkos starts as many threads as OpenMP offers, unless one of its own options says otherwise.
    if (std::getenv("OMP_NUM_THREADS") == nullptr) {
      omp_set_num_threads(detail::share_of(std::min(omp_get_max_threads(), omp_get_num_procs())));
    }
    // Unbound threads suit a machine that other programs use too. Kokkos wants that stated, or it
    // prints advice on stdout.
    setenv("OMP_PROC_BIND", "false", 0);
#endif
    Kokkos::initialize(argc, argv);
  }
  KokkosOwner(const KokkosOwner&) = delete;
  KokkosOwner& operator=(const KokkosOwner&) = delete;
  ~KokkosOwner() { Kokkos::finalize(); }
};

// Returns the owner of Kokkos, starting Kokkos on `gpu` if necessary. Returns null if the program
// has initialised Kokkos itself. Collective.
std::shared_ptr<KokkosOwner> share_kokkos(int& argc, char** argv, const Communicator& ranks,
                                          std::optional<int> gpu) {
  static std::weak_ptr<KokkosOwner> current;
  static bool started_by_us = false;
  detail::find_shared_cpus(ranks);
  if (Kokkos::is_initialized()) return current.lock();
  if (started_by_us) {
    throw Error(
        "Kokkos ended with the last Context and cannot start twice; keep one Context for as long "
        "as the program uses Cementite");
  }
  if (gpu) setenv("KOKKOS_DEVICE_ID", std::to_string(*gpu).c_str(), 0);
  auto owner = std::make_shared<KokkosOwner>(argc, argv);
  current = owner;
  started_by_us = true;
  return owner;
}

#ifdef KOKKOS_ENABLE_CUDA
// The name of this thread's last CUDA error if a bad pointer can cause that error, or else null.
const char* address_fault() {
  const cudaError_t error = cudaPeekAtLastError();
  const bool of_address = error == cudaErrorIllegalAddress || error == cudaErrorMisalignedAddress ||
                          error == cudaErrorInvalidAddressSpace || error == cudaErrorInvalidPc;
  return of_address ? cudaGetErrorName(error) : nullptr;
}

// Uses Kokkos's default stream as the work queue, unless several threads would share that stream or
// it belongs to a GPU other than the named one.
Device make_device(std::optional<int> named, bool own_queue) {
  const ExecutionSpace standard;
  const int id = named.value_or(standard.cuda_device());
  return Device(id, own_queue || id != standard.cuda_device() ? nullptr : standard.cuda_stream());
}

// Wraps one of the device's streams in a Kokkos execution space instance.
ExecutionSpace space_of(const Device& device, Device::Queue queue) {
  // Kokkos registers an instance without a lock. The registration cannot race with a launch,
  // because no part launches before all have synchronised in `some_share_a_gpu`.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  // Kokkos would insert this entry without a lock too, at the first launch of a large routine.
  Kokkos::Impl::CudaInternal::constantMemMutexPerDevice.try_emplace(device.id());
  const auto stream = static_cast<cudaStream_t>(device.stream(queue));
  return stream == ExecutionSpace().cuda_stream() ? ExecutionSpace() : ExecutionSpace(stream);
}
#else
Device make_device(std::optional<int> named, bool) { return Device(named.value_or(0)); }
ExecutionSpace space_of(const Device&, Device::Queue) { return {}; }
#endif

// Whether any two parts use the same GPU. The lowest rank of each affected node prints a warning.
bool some_share_a_gpu(const Communicator& ranks, const Device& device) {
  struct GpuUse {
    detail::Uuid gpu;
    int node;
  };
  const auto uses =
      detail::gather_to_all(ranks, std::vector<GpuUse>{{device.uuid(), ranks.network()->node}});
  std::map<detail::Uuid, int> parts;
  bool anywhere = false;
  bool here = false;
  for (const GpuUse& use : uses) {
    if (++parts[use.gpu] == 1) continue;
    anywhere = true;
    here = here || use.node == ranks.rank();
  }
  if (here)
    std::cerr << "warning: several parts share a GPU, so timings are not those of a GPU each\n";
  return anywhere;
}

struct NoArguments {
  int count = 0;
  char* values[1] = {nullptr};
};

}  // namespace

// Members are destroyed in reverse order, which matters here: first the links, then Kokkos's
// instances, then their streams, and then Kokkos.
struct Context::State {
  State(int& argc, char** argv, const Communicator& ranks, const RunOptions& options)
      : gpu(choose_gpu(ranks, options)),
        planned(apply_plan_from_environment(ranks).has_value()),
        kokkos(share_kokkos(argc, argv, ranks, gpu)),
        device(make_device(on_gpu && options.devices.empty() && !planned ? std::nullopt : gpu,
                           ranks.size() > 1 && ranks.network()->threads)),
        space(space_of(device, Device::work)),
        communicator(ranks),
        run_options(options) {
    detail::admit_calling_thread();
#ifdef KOKKOS_ENABLE_CUDA
    detail::exit_on_address_faults(address_fault);
#endif
    if (planned) binding = "bound by the plan to the cpus " + to_string(real_binding());
    if (ranks.size() == 1) return;
    halo_context.emplace(
        detail::HaloContext{{ranks, options, device}, space_of(device, Device::halo)});
    if (!Device::is_gpu) return;
    shared_gpu = some_share_a_gpu(ranks, device);
    if (planned) return;
    const detail::Binding bound = detail::bind_near(device.pci_address());
    binding = bound.description;
    if (bound.far) std::cerr << text("warning: part ", ranks.rank(), " is ", binding, '\n');
  }

  State(const State&) = delete;
  State& operator=(const State&) = delete;

  // Queued work may still use the links' buffers, so wait for both queues.
  ~State() {
    if (!halo_context) return;
    halo_context->halo_space.fence();
    space.fence();
  }

  [[nodiscard]] std::unique_ptr<detail::GemmWorkspace> make_workspace(
      GemmOptions options, std::shared_ptr<const void> keep_alive) const {
    auto engine = on_gpu ? detail::make_gpu_engine(device.id(), device.stream(Device::work))
                         : std::make_unique<detail::HostEngine>();
    return std::make_unique<detail::GemmWorkspace>(std::move(engine), std::move(options),
                                                   run_options, std::move(keep_alive));
  }

  std::optional<int> gpu;
  bool planned;  // whether a placement plan has bound this process
  std::shared_ptr<KokkosOwner> kokkos;
  Device device;
  ExecutionSpace space;
  Communicator communicator;
  RunOptions run_options;
  std::optional<GemmContext> gemm;  // made on first use
  std::optional<detail::HaloContext> halo_context;
  std::string binding;
  bool shared_gpu = false;
  bool restarted = false;
};

Context::Context() : Context(Communicator::launched()) {}

Context::Context(int& argc, char** argv, const RunOptions& options)
    : state_(std::make_shared<State>(argc, argv, Communicator::launched(), options)) {}

Context::Context(const Communicator& communicator, const RunOptions& options) {
  NoArguments none;
  state_ = std::make_shared<State>(none.count, none.values, communicator, options);
}

const ExecutionSpace& Context::space() const {
  detail::admit_calling_thread();
  return state_->space;
}

const Communicator& Context::communicator() const { return state_->communicator; }

const std::string& Context::binding() const { return state_->binding; }

std::string Context::device_name() const {
#ifdef KOKKOS_ENABLE_CUDA
  return text("Cuda (", space().cuda_device_prop().name,
              state_->shared_gpu ? "), shared GPU" : ")");
#else
  const int threads = space().concurrency();
  return text(ExecutionSpace::name(), " (", threads,
              threads == 1 ? " CPU thread)" : " CPU threads)");
#endif
}

std::vector<PairReport> Context::transports() const {
  if (!state_->halo_context) return {};
  detail::Packet packet;
  for (const auto& [peer, link] : state_->halo_context->links) {
    if (peer < communicator().rank()) continue;
    packet.put(link.report().lower);
    packet.put(link.report().higher);
    packet.put(link.report().transport);
    packet.put(link.report().passed_over);
  }
  packet.bytes = detail::gather_to_all(communicator(), std::move(packet.bytes));
  std::vector<PairReport> pairs;
  while (!packet.at_end()) {
    pairs.push_back({packet.take<int>(), packet.take<int>(), packet.take<HaloTransport>(),
                     packet.take<std::string>()});
  }
  return pairs;
}

const GemmContext& Context::gemm_context() const {
  if (!state_->gemm) state_->gemm.emplace(state_->make_workspace({}, nullptr));
  return *state_->gemm;
}

GemmContext::GemmContext(const Context& context, GemmOptions options)
    : GemmContext(context.state_->make_workspace(std::move(options), context.state_)) {}

void Context::fence() const { space().fence(); }

bool& detail::has_restarted(const Context& context) { return context.state_->restarted; }

detail::HaloContext& detail::halo_context(const Context& context) {
  return context.state_->halo_context.value();
}

}  // namespace cementite
