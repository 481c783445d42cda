#pragma once

// The context in which a driver runs, and the functions that start a driver on each part.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cementite/core/kokkos.hpp"
#include "cementite/parallel/communicator.hpp"
#include "cementite/parallel/transport.hpp"

namespace cementite {

class Context;
class GemmContext;

namespace detail {
struct HaloContext;
/// The state for halo exchanges. Only a context of several parts has one.
HaloContext& halo_context(const Context& context);
/// Whether a checkpoint has been opened on the context, so that output continues an earlier run's.
bool& has_restarted(const Context& context);
}  // namespace detail

/// Where one part's work runs: a device, the queue (stream) on that device, and the communicator.
/// Copies are cheap and share one state. Construction is a collective call.
///
/// The first context initialises Kokkos unless the program has done so, and in that case the last
/// context finalises Kokkos. Grids, vectors and matrices each hold a context, so none of them
/// outlives Kokkos. Kokkos cannot start twice, so a constructor throws an Error after that point.
/// It throws an InputError if the options name a GPU that does not exist, and a GpuError if a build
/// for GPUs finds none.
class Context {
 public:
  /// A context on Communicator::launched(), with the options from the environment.
  Context();

  /// A context on Communicator::launched(). Kokkos removes its own options (`--kokkos-...`) from
  /// the arguments.
  Context(int& argc, char** argv, const RunOptions& options = RunOptions::from_environment());

  /// A context on the given ranks. `Context(Communicator())` is this process alone, even under
  /// mpirun.
  explicit Context(const Communicator& communicator,
                   const RunOptions& options = RunOptions::from_environment());

  /// The Kokkos execution space instance on which this part's kernels are queued.
  [[nodiscard]] const ExecutionSpace& space() const;
  [[nodiscard]] const Communicator& communicator() const;

  /// The back end and its hardware, such as "Cuda (NVIDIA H100 80GB HBM3)". The name ends in ",
  /// shared GPU" if several parts use the same GPU.
  [[nodiscard]] std::string device_name() const;

  /// Describes this part's CPU binding, such as "bound near its GPU". Without a placement plan, it
  /// is empty for a single part and in a build for CPUs.
  [[nodiscard]] const std::string& binding() const;

  /// The transport of each pair of parts that has shared ghosts so far. This is a collective call.
  [[nodiscard]] std::vector<PairReport> transports() const;

  /// The context for dense matrix products on this device. The products are ordered after the work
  /// that is already queued on space().
  [[nodiscard]] const GemmContext& gemm_context() const;

  /// Waits for all queued work. Only timing needs a fence, since any result that reaches the host
  /// is complete.
  void fence() const;

 private:
  struct State;
  std::shared_ptr<State> state_;

  friend class GemmContext;
  friend detail::HaloContext& detail::halo_context(const Context&);
  friend bool& detail::has_restarted(const Context&);
};

/// Runs `driver` on one logical device for each entry of `options.devices`. Each is a thread of
/// this process, and computes one part of the problem. If a part throws, the others are unwound
/// when they next wait for that part, and the first exception is rethrown here. Throws an
/// InputError if the list is empty.
void on_devices(const RunOptions& options, const std::function<void(Context&)>& driver);

/// Calls `driver` once on each rank or logical device, and returns the exit status for `main`. The
/// status is 0, or 1 if an exception was thrown, whose message one part then prints to stderr. Only
/// part 0's output to stdout appears.
int run(int& argc, char** argv, const RunOptions& options,
        const std::function<void(Context&)>& driver);

/// Like the overload above, with RunOptions::from_environment().
int run(int& argc, char** argv, const std::function<void(Context&)>& driver);

}  // namespace cementite
