#pragma once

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
/// Only a context of several parts has one.
HaloContext& halo_context(const Context& context);
/// Whether a checkpoint has been opened on it, so that output continues that of an earlier run.
bool& has_restarted(const Context& context);
}  // namespace detail

/// Where the work runs: a device, its queue, and the ranks. Copies are cheap and mean the same.
///
/// The first context starts Kokkos unless the program has. If it did, Kokkos ends with the last
/// context; grids, vectors and matrices each hold one, so none of them outlives Kokkos.
class Context {
 public:
  /// Over the ranks that mpirun started, or else this process alone.
  Context();

  /// Kokkos takes its own options (`--kokkos-...`) out of the arguments.
  Context(int& argc, char** argv, const RunOptions& options = RunOptions::from_environment());

  /// `Context(Communicator())` is this process alone, even under mpirun.
  explicit Context(const Communicator& communicator,
                   const RunOptions& options = RunOptions::from_environment());

  [[nodiscard]] const ExecutionSpace& space() const;
  [[nodiscard]] const Communicator& communicator() const;

  /// The back end and what it runs on, such as "Cuda (NVIDIA H100 80GB HBM3)". It ends in
  /// ", shared GPU" if some parts have the same one.
  [[nodiscard]] std::string device_name() const;

  /// How this part stands to its GPU, such as "bound near its GPU"; empty for one part or a CPU.
  [[nodiscard]] const std::string& binding() const;

  /// All pairs of parts that have had ghosts of each other so far. All parts call it together.
  [[nodiscard]] std::vector<PairReport> transports() const;

  /// For dense products on this device, after the work that is queued here.
  [[nodiscard]] const GemmContext& gemm_context() const;

  /// Waits for all queued work. Only timing needs it: results that reach the host are complete.
  void fence() const;

 private:
  struct State;
  std::shared_ptr<State> state_;

  friend class GemmContext;
  friend detail::HaloContext& detail::halo_context(const Context&);
  friend bool& detail::has_restarted(const Context&);
};

/// Calls `driver` once for each of `options.devices`, each on a thread of its own, with the parts
/// of one problem. If a part throws, all end, and its exception is thrown here.
void on_devices(const RunOptions& options, const std::function<void(Context&)>& driver);

/// Calls `driver` once for each rank or logical device, and returns the exit status for `main`: 0,
/// or 1 after one part has printed an exception's message to stderr. Only what part 0 writes to
/// stdout appears.
int run(int& argc, char** argv, const RunOptions& options,
        const std::function<void(Context&)>& driver);

/// The same, with the options from the environment.
int run(int& argc, char** argv, const std::function<void(Context&)>& driver);

}  // namespace cementite
