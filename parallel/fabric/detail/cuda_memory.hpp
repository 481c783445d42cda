#pragma once

// The kinds of GPU memory beyond cudaMalloc's. Each call throws a GpuError that says what the GPU
// lacks.

#include <map>
#include <tuple>

#include "cementite/parallel/fabric/detail/hardware.hpp"

namespace cementite::detail {

/// Device or EGM memory behind a fabric handle.
Allocation allocate_on_fabric(int gpu, FabricMemory memory, std::size_t bytes);
Memory open_on_fabric(int gpu, const Ticket& ticket);

Replicas make_multicast(int gpu, const Communicator& ranks, std::size_t bytes);

/// The NUMA node whose memory is a GPU's EGM.
int numa_node_of(int gpu);

/// Empty where the driver knows none.
std::string chassis_of(const std::string& pci_address);

/// Stream-ordered pools, its own and those of other ranks. Their memory must end before they do.
class Pools {
 public:
  explicit Pools(const Device& device) : device_(device) {}

  Allocation allocate(const BufferKind& kind, std::size_t bytes);
  Memory open(const BufferKind& kind, const Ticket& ticket);

 private:
  struct Pool {
    std::shared_ptr<void> handle;
    Ticket ticket;
  };

  Pool make(const BufferKind& kind) const;
  std::shared_ptr<void> take_over(const BufferKind& kind, const Ticket& ticket) const;

  const Device& device_;
  std::map<std::pair<FabricMemory, Sharing>, Pool> own_;
  std::map<std::tuple<int, int, IpcHandle>, std::shared_ptr<void>> imported_;
};

}  // namespace cementite::detail
