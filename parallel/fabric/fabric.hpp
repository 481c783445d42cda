#pragma once

// The fabric test: timed and verified copies between the GPUs of all ranks. This header needs
// neither CUDA nor Kokkos.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cementite/parallel/communicator.hpp"
#include "cementite/parallel/transport.hpp"

namespace cementite {

enum class FabricMemory {
  device,     ///< a GPU's own memory; without a GPU, host memory
  egm,        ///< extended GPU memory: host memory that is exposed on the NVLink fabric
  multicast,  ///< one address with a replica on every GPU
};

enum class CopyMethod {
  ce,             ///< a copy engine
  sm,             ///< a kernel on the streaming multiprocessors
  multicast,      ///< stores into all replicas
  multicast_add,  ///< adds to all replicas
  multicast_sum,  ///< loads the sum of all replicas
  latency,        ///< pointer chasing: the destination follows a chain in the source's memory
};

/// One copy to measure, from the memory of the rank `source` to that of the rank `destination`.
struct FabricCopy {
  int source = 0;
  int destination = 0;
  CopyMethod method = CopyMethod::ce;
  bool write = true;  ///< true if the source performs the copy, false if the destination does
  std::size_t bytes = std::size_t{512} << 20;
  int iterations = 16;  ///< for a latency, the number of loads
  FabricMemory source_memory = FabricMemory::device;
  FabricMemory destination_memory = FabricMemory::device;

  /// The rank that performs the copy.
  [[nodiscard]] int executor() const {
    return write && method != CopyMethod::latency ? source : destination;
  }

  bool operator==(const FabricCopy&) const = default;
};

struct CopyResult {
  FabricCopy copy;
  double value = 0;  ///< in GB/s, or for a latency in ns
  std::string path;  ///< "local", "fabric", or the name of a transport
};

enum class BufferStrategy {
  reuse,     ///< buffers are kept until `Fabric::release`
  unique,    ///< each measurement allocates new buffers
  cudapool,  ///< like `unique`, but from CUDA's stream-ordered memory pools
};

struct FabricOptions {
  /// Selects the GPUs and the transport. A named transport has no fallback.
  RunOptions parts = {};

  /// Measures the host's memory even where there is a GPU.
  bool host = false;

  BufferStrategy buffers = BufferStrategy::reuse;

  /// Holds all copies back behind a spinning kernel until all are queued, so that launch overhead
  /// is not timed. Turn it off under a profiler.
  bool gate = true;

  /// The name of each rank's rack. The default is the chassis of the rank's GPU, or else its host.
  std::vector<std::string> racks = {};

  /// Fault injection on the copies from `source` to `destination`, to check that the test detects
  /// it. `corrupt` flips a bit in byte number `amount`, and `slow` delays each iteration by
  /// `amount` seconds.
  struct Fault {
    int source, destination;
    double amount;
  };
  std::optional<Fault> corrupt = std::nullopt;
  std::optional<Fault> slow = std::nullopt;
};

/// Where a rank runs.
struct FabricRank {
  std::string host;
  std::string gpu;  ///< the GPU's number and name, or "host memory"
  std::string rack;
};

/// Measures copies between the ranks of a communicator. The constructor, `measure` and `release`
/// are collective, with the same arguments on all ranks. All ranks get the same results and errors.
class Fabric {
 public:
  /// Selects each rank's GPU, and probes which ranks can access each other's memory. Throws an
  /// InputError for invalid options, or if a named transport cannot be used.
  explicit Fabric(const Communicator& ranks, const FabricOptions& options = {});
  Fabric(const Fabric&) = delete;
  Fabric& operator=(const Fabric&) = delete;
  ~Fabric();

  [[nodiscard]] const std::vector<FabricRank>& ranks() const;
  /// Whether any two ranks use the same GPU.
  [[nodiscard]] bool shares_a_gpu() const;

  /// Lines for a report: the CUDA versions, and why each better transport was passed over.
  [[nodiscard]] const std::vector<std::string>& notes() const;

  /// Returns why the hardware cannot run these copies, or an empty string if it can. Throws as
  /// `check_copies` does.
  [[nodiscard]] std::string why_unsupported(const std::vector<FabricCopy>& copies) const;

  /// Runs the copies concurrently, verifies every byte, and returns a result for each copy. Throws
  /// an InputError for invalid or unsupported copies, a MemoryError if the buffers do not fit, and
  /// an Error that locates the first wrong word of a corrupted copy.
  std::vector<CopyResult> measure(const std::vector<FabricCopy>& copies);

  /// Frees the buffers. After `measure`, call this before the Fabric is destroyed, because a rank
  /// must not free a buffer that another rank still has open.
  void release();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Throws an InputError unless the copies are valid and can run concurrently on `n_ranks` ranks. It
/// does not check whether the hardware supports them.
void check_copies(const std::vector<FabricCopy>& copies, int n_ranks);

}  // namespace cementite
