#pragma once

// The kinds of GPU memory that cudaMalloc does not provide: fabric handles, extended GPU memory
// (EGM), multicast and pools. A kind that is not supported raises a GpuError that says what is
// missing.

#include <map>
#include <tuple>

#include "cementite/parallel/fabric/detail/hardware.hpp"

namespace cementite::detail {

/// Allocates device memory or EGM with a fabric handle, which GPUs of other nodes can open too.
Allocation allocate_on_fabric(int gpu, FabricMemory memory, std::size_t bytes);
Memory open_on_fabric(int gpu, const BufferDescriptor& descriptor);

/// Creates a multicast object with a replica on each rank's GPU. The call is collective.
Replicas make_multicast(int gpu, const Communicator& ranks, std::size_t bytes);

/// Returns the NUMA node whose memory is the GPU's EGM.
int numa_node_of(int gpu);

/// Returns the serial number of the GPU's chassis, or an empty string if the driver reports none.
std::string chassis_of(const std::string& pci_address);

/// This rank's stream-ordered memory pools, and those imported from other ranks. All memory from a
/// pool must be freed before this object is destroyed.
class Pools {
 public:
  explicit Pools(const Device& device) : device_(device) {}

  Allocation allocate(const BufferKind& kind, std::size_t bytes);
  Memory open(const BufferKind& kind, const BufferDescriptor& descriptor);

 private:
  struct Pool {
    std::shared_ptr<void> handle;
    BufferDescriptor descriptor;
  };

  Pool make(const BufferKind& kind) const;
  std::shared_ptr<void> import_pool(const BufferKind& kind,
                                    const BufferDescriptor& descriptor) const;

  const Device& device_;
  std::map<std::pair<FabricMemory, Sharing>, Pool> own_;
  std::map<std::tuple<int, int, IpcHandle>, std::shared_ptr<void>> imported_;
};

}  // namespace cementite::detail
