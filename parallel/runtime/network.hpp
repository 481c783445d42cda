#pragma once

// The message-passing interface under a Communicator, implemented by MPI and by queues between
// threads. Buffers are in host memory, unless MPI is GPU-aware. This header needs neither MPI nor
// Kokkos.

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// A set of non-blocking sends and receives of any size, under one tag. Messages between two ranks
/// match in the order of the calls, and empty messages are skipped. The buffers must stay valid
/// until `wait` returns or the set is destroyed.
class Requests {
 public:
  virtual ~Requests() = default;
  virtual void receive(int from, void* data, std::size_t bytes) = 0;
  virtual void send(int to, const void* data, std::size_t bytes) = 0;
  virtual void wait() = 0;
};

/// Message tags. `handshake` sets up links, and `tiles` serves dense products. Concurrent halo
/// exchanges take one tag each, from `first_halo` on.
enum Tag : int { general, handshake, tiles, first_halo };

/// One rank's endpoint in a communicator of several ranks.
class Network {
 public:
  virtual ~Network() = default;

  [[nodiscard]] virtual std::unique_ptr<Requests> requests(int tag) const = 0;

  /// Fills `all`, of shape [rank][own.size()]. `own` has the same size on all ranks, below 2 GiB.
  virtual void all_gather(std::span<const std::byte> own, void* all) const = 0;

  virtual void broadcast(int root, std::span<std::byte> bytes) const = 0;

  /// Sums `values` over all ranks, and leaves the result on rank 0.
  virtual void sum_to_root(std::span<double> values) const = 0;

  /// Sends `values[p]` to rank p, and returns the received values by sender.
  [[nodiscard]] virtual std::vector<GlobalIndex> all_to_all(
      const std::vector<GlobalIndex>& values) const = 0;

  int rank = 0;
  int size = 1;
  int node = 0;            ///< the lowest rank that shares memory with this one
  int local_rank = 0;      ///< the rank within this node
  bool world = false;      ///< whether the communicator is MPI_COMM_WORLD
  bool threads = false;    ///< whether all ranks are in this process
  bool gpu_aware = false;  ///< whether MPI reports that it accepts device pointers
};

/// A barrier at the end of a run under MPI. Throws an Error instead of deadlocking if another rank
/// is still waiting for this one in some other call.
void finish_together(const Communicator& ranks);

/// Calls MPI_Abort, if Cementite initialised MPI and there are several ranks. When one rank exits,
/// Slurm would leave the others waiting.
void abort_ranks(int status);

/// The value of `srun --mpi` that suits this build's MPI.
const char* slurm_mpi_type();

/// Chooses which of the failed MPI ranks prints its error. A rank calls this just before it exits.
/// It returns true on one of the callers, and returns on the others only after that rank has had
/// time to print.
bool elect_reporter(const Communicator& ranks);

}  // namespace cementite::detail
