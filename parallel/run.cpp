// Starts a driver on each part, whether the parts are MPI ranks or logical devices.

#include <string_view>

#include "cementite/core/error.hpp"
#include "cementite/parallel/context.hpp"
#include "cementite/parallel/halo/halo_context.hpp"
#include "cementite/parallel/runtime/failures.hpp"
#include "cementite/parallel/runtime/root_only_stdout.hpp"
#include "cementite/parallel/runtime/threads.hpp"

namespace cementite {
namespace {

using Driver = std::function<void(Context&)>;

// The context of the logical device that this thread runs, if any.
thread_local const Context* part_of_thread = nullptr;

// Synchronises a logical device's queues before Kokkos frees device memory on its thread. Arrays
// may be freed while queued kernels still use them. That is safe on one GPU, since cudaFree waits.
// But Kokkos calls cudaFree with the first GPU current, and CUDA does not guarantee that the call
// waits for another GPU.
class WaitBeforeFreeing {
 public:
  WaitBeforeFreeing() {
    if (!on_gpu) return;
    previous_callback = Kokkos::Tools::Experimental::get_callbacks().deallocate_data;
    Kokkos::Tools::Experimental::set_deallocate_data_callback(wait);
  }
  WaitBeforeFreeing(const WaitBeforeFreeing&) = delete;
  WaitBeforeFreeing& operator=(const WaitBeforeFreeing&) = delete;
  ~WaitBeforeFreeing() {
    if (on_gpu) Kokkos::Tools::Experimental::set_deallocate_data_callback(previous_callback);
  }

 private:
  static void wait(Kokkos::Tools::SpaceHandle space, const char* label, const void* data,
                   std::uint64_t bytes) {
    if (part_of_thread != nullptr &&
        space.name == std::string_view(ExecutionSpace::memory_space::name()) &&
        part_of_thread->communicator().size() > 1) {
      for (const auto queue : {detail::Device::work, detail::Device::halo})
        detail::halo_context(*part_of_thread).endpoint.device.finish(queue);
    }
    if (previous_callback != nullptr) previous_callback(space, label, data, bytes);
  }

  // The callback that was installed earlier, such as a profiler's.
  static inline Kokkos::Tools::deallocateDataFunction previous_callback = nullptr;
};

void drive(int& argc, char** argv, const RunOptions& options, const Driver& driver) {
  Context context(argc, argv, options);
  const Communicator& ranks = context.communicator();
  if (ranks.size() == 1 && options.devices.size() < 2) return driver(context);
  const detail::RootOnlyStdout stdout_filter;
  const auto muted_unless_root = [&](Context& part) {
    if (part.communicator().rank() > 0) detail::RootOnlyStdout::mute_thread();
    driver(part);
  };
  if (ranks.size() == 1) return on_devices(options, muted_unless_root);
  muted_unless_root(context);
}

}  // namespace

void on_devices(const RunOptions& options, const Driver& driver) {
  if (options.devices.empty()) throw InputError("no devices are named; give a list such as {0, 1}");
  const Context keeps_kokkos(Communicator(), options);
  const WaitBeforeFreeing waiting;
  // Only Kokkos's GPU back ends accept calls from several threads at once, so on a CPU the threads
  // are serialised.
  detail::run_threads(
      static_cast<int>(options.devices.size()), !on_gpu, [&](const Communicator& ranks) {
        Context context(ranks, options);
        const std::shared_ptr<const Context> current(
            part_of_thread = &context, [](const Context*) { part_of_thread = nullptr; });
        driver(context);
      });
}

int run(int& argc, char** argv, const RunOptions& options, const Driver& driver) {
  return detail::report_failures([&] { drive(argc, argv, options, driver); });
}

int run(int& argc, char** argv, const Driver& driver) {
  return detail::report_failures(
      [&] { drive(argc, argv, RunOptions::from_environment(), driver); });
}

}  // namespace cementite
