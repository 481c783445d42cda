#include "cementite/parallel/context.hpp"

#include <iostream>
#include <new>

#include "cementite/core/detail/cuda.hpp"
#include "cementite/core/error.hpp"

namespace cementite {
namespace {

// Kokkos aborts where it finds no GPU; we would rather say what to do.
void require_device() {
#ifdef KOKKOS_ENABLE_CUDA
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    throw Error(detail::text("this program was built for a CUDA GPU, but finds none (",
                             cudaGetErrorString(status),
                             "); to run on the CPU, build it with a Kokkos that has no CUDA"));
  }
#endif
}

// Starts Kokkos, and ends it when the last context lets go.
class KokkosOwner {
 public:
  KokkosOwner(int& argc, char** argv) {
    require_device();
    Kokkos::initialize(argc, argv);
  }
  KokkosOwner(const KokkosOwner&) = delete;
  KokkosOwner& operator=(const KokkosOwner&) = delete;
  ~KokkosOwner() { Kokkos::finalize(); }
};

// Null where the program runs Kokkos itself.
std::shared_ptr<KokkosOwner> share_kokkos(int& argc, char** argv) {
  static std::weak_ptr<KokkosOwner> current;
  static bool started_by_us = false;
  if (Kokkos::is_initialized()) return current.lock();
  if (started_by_us) {
    throw Error(
        "Kokkos ended with the last Context and cannot start twice; keep one Context for as long "
        "as the program uses Cementite");
  }
  auto owner = std::make_shared<KokkosOwner>(argc, argv);
  current = owner;
  started_by_us = true;
  return owner;
}

}  // namespace

struct Context::State {
  State(int& argc, char** argv) : kokkos(share_kokkos(argc, argv)) {}

  std::shared_ptr<KokkosOwner> kokkos;  // first, so that it goes last
  ExecutionSpace space;
  Communicator communicator;
};

Context::Context() {
  int argc = 0;
  char* argv[] = {nullptr};
  state_ = std::make_shared<State>(argc, argv);
}

Context::Context(int& argc, char** argv) : state_(std::make_shared<State>(argc, argv)) {}

Context::Context(const Communicator& communicator) : Context() {
  state_->communicator = communicator;
}

const ExecutionSpace& Context::space() const { return state_->space; }

const Communicator& Context::communicator() const { return state_->communicator; }

std::string Context::device_name() const {
#ifdef KOKKOS_ENABLE_CUDA
  return detail::text("Cuda (", space().cuda_device_prop().name, ")");
#else
  const int threads = space().concurrency();
  return detail::text(ExecutionSpace::name(), " (", threads,
                      threads == 1 ? " CPU thread)" : " CPU threads)");
#endif
}

void Context::fence() const { space().fence(); }

int run(int& argc, char** argv, const std::function<void(Context&)>& driver) {
  try {
    Context context(argc, argv);
    driver(context);
    return 0;
  } catch (const std::bad_alloc&) {
    std::cerr << "error: out of host memory; use a coarser mesh or a lower order\n";
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
  }
  return 1;
}

}  // namespace cementite
