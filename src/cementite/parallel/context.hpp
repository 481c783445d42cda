#pragma once

#include <functional>
#include <memory>
#include <string>

#include "cementite/core/kokkos.hpp"
#include "cementite/parallel/communicator.hpp"

namespace cementite {

/// Where the work runs: a device, its queue, and the ranks. Copies are cheap and mean the same.
///
/// The first context starts Kokkos unless the program has. If it did, Kokkos ends with the last
/// context; grids, vectors and matrices each hold one, so none of them outlives Kokkos.
class Context {
 public:
  Context();

  /// Kokkos takes its own options (`--kokkos-...`) out of the arguments.
  Context(int& argc, char** argv);

  /// Over several ranks, for vectors and matrices that the program splits itself.
  explicit Context(const Communicator& communicator);

  [[nodiscard]] const ExecutionSpace& space() const;
  [[nodiscard]] const Communicator& communicator() const;

  /// The back end and what it runs on, such as "Cuda (NVIDIA H100 80GB HBM3)".
  [[nodiscard]] std::string device_name() const;

  /// Waits for all queued work. Only timing needs it: results that reach the host are complete.
  void fence() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Calls `driver` with a context, and returns the exit status for `main`: 0, or 1 after it has
/// printed an exception's message to stderr.
int run(int& argc, char** argv, const std::function<void(Context&)>& driver);

}  // namespace cementite
