#pragma once

// Timed and verified copies between the GPUs of all ranks. This header needs neither CUDA nor
// Kokkos.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cementite/parallel/communicator.hpp"
#include "cementite/parallel/transport.hpp"

namespace cementite {

enum class FabricMemory {
  device,     ///< a GPU's own; without a GPU, the host's
  egm,        ///< host memory that is exposed on the NVLink fabric
  multicast,  ///< one address with a replica on every GPU
};

enum class CopyMethod {
  ce,             ///< a copy engine
  sm,             ///< a kernel
  multicast,      ///< stores into all replicas
  multicast_add,  ///< adds to all replicas
  multicast_sum,  ///< loads the sum of all replicas
  latency,        ///< the destination follows a chain of loads through the source's memory
};

struct FabricCopy {
  int source = 0;
  int destination = 0;
  CopyMethod method = CopyMethod::ce;
  bool write = true;  ///< whether the source does the work, or else the destination
  std::size_t bytes = std::size_t{512} << 20;
  int iterations = 16;  ///< or loads
  FabricMemory source_memory = FabricMemory::device;
  FabricMemory destination_memory = FabricMemory::device;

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
  reuse,     ///< buffers last until `release`
  unique,    ///< each measurement has its own
  cudapool,  ///< the same, from stream-ordered pools
};

struct FabricOptions {
  /// The GPUs, and the transport. One that is named is required.
  RunOptions parts = {};

  /// Measures the host's memory even where there is a GPU.
  bool host = false;

  BufferStrategy buffers = BufferStrategy::reuse;

  /// A kernel holds all copies back until all are queued. Profilers cannot work with it.
  bool gate = true;

  /// One for each rank. By default a GPU's chassis, or else its host.
  std::vector<std::string> racks = {};

  /// To prove that the test notices: flips a bit at the byte `amount` after each copy from source
  /// to destination, or delays each iteration by that many seconds.
  struct Fault {
    int source, destination;
    double amount;
  };
  std::optional<Fault> corrupt = std::nullopt;
  std::optional<Fault> slow = std::nullopt;
};

struct FabricRank {
  std::string host;
  std::string gpu;  ///< its number and name, or "host memory"
  std::string rack;
};

/// All ranks make it, and each call, together and with the same arguments. All get the same results
/// and the same errors.
class Fabric {
 public:
  explicit Fabric(const Communicator& ranks, const FabricOptions& options = {});
  Fabric(const Fabric&) = delete;
  Fabric& operator=(const Fabric&) = delete;
  ~Fabric();

  [[nodiscard]] const Communicator& communicator() const;
  [[nodiscard]] const std::vector<FabricRank>& ranks() const;
  [[nodiscard]] bool shares_a_gpu() const;

  /// The versions of CUDA, and each better transport with why it was not taken.
  [[nodiscard]] const std::vector<std::string>& notes() const;

  /// What the hardware lacks for these copies; empty if nothing.
  [[nodiscard]] std::string objection(const std::vector<FabricCopy>& copies) const;

  /// Runs them all at once, and checks every byte that arrives. A mismatch is an Error that locates
  /// it.
  std::vector<CopyResult> measure(const std::vector<FabricCopy>& copies);

  /// Frees the buffers. After `measure`, call it before the fabric ends: a rank must not free what
  /// another still has open.
  void release();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Throws an InputError unless they can run together on that many ranks, given the hardware.
void check_copies(const std::vector<FabricCopy>& copies, int n_ranks);

}  // namespace cementite
