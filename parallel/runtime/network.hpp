#pragma once

// What carries a communicator's messages: MPI, or queues between threads. All is on host memory,
// unless MPI knows GPUs. This header needs neither MPI nor Kokkos.

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "cementite/parallel/communicator.hpp"

namespace cementite::detail {

/// Messages under way, of any size. Those of one tag between two ranks match in the order of the
/// calls, and empty ones are left out. Their memory must last until `wait` or the destructor.
class Requests {
 public:
  virtual ~Requests() = default;
  virtual void receive(int from, void* data, std::size_t bytes) = 0;
  virtual void send(int to, const void* data, std::size_t bytes) = 0;
  virtual void wait() = 0;
};

/// Exchanges of ghosts that are under way together take a tag each, from `first_halo` on.
enum Tag : int { general, handshake, tiles, first_halo };

/// One rank's end, in a communicator of several.
class Network {
 public:
  virtual ~Network() = default;

  [[nodiscard]] virtual std::unique_ptr<Requests> requests(int tag) const = 0;

  /// `all` takes each rank's `own`, by rank. They are of one size, which is below 2 GiB.
  virtual void all_gather(std::span<const std::byte> own, void* all) const = 0;

  virtual void broadcast(int root, std::span<std::byte> bytes) const = 0;

  /// Leaves the sums on rank 0.
  virtual void sum_to_first(std::span<double> values) const = 0;

  /// Gives rank p `values[p]`, and returns what each rank had for this one.
  [[nodiscard]] virtual std::vector<GlobalIndex> all_to_all(
      const std::vector<GlobalIndex>& values) const = 0;

  int rank = 0;
  int size = 1;
  int node = 0;             ///< the lowest rank that shares memory with this one
  int local_rank = 0;       ///< among those
  bool world = false;       ///< whether they are all that the launcher started
  bool threads = false;     ///< whether all ranks are in this process
  bool knows_gpus = false;  ///< whether it says that it takes device pointers
};

/// Waits until all ranks have finished their work. It throws if another waits for this one instead.
void finish_together(const Communicator& ranks);

/// Ends all ranks, if Cementite started MPI on several. Slurm would leave the others waiting.
void abort_ranks(int status);

/// What `srun --mpi` has to be for this build's MPI.
const char* slurm_mpi_type();

/// For a rank of MPI that has failed and is about to exit. It is true on just one of those that do.
/// The others return only once that one has had time to speak.
bool elect_reporter(const Communicator& ranks);

}  // namespace cementite::detail
