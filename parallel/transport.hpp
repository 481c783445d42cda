#pragma once

// Which devices a run takes, and how ghosts travel between them. This header needs no Kokkos.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cementite {

enum class HaloTransport {
  automatic,    ///< peer_copy within a process, ipc within a node, gpu_mpi between nodes
  staged,       ///< through host memory and a message; always possible
  mapped,       ///< kernels write and read host memory that both parts map
  peer_copy,    ///< a copy from one device to the other, within a process
  peer_access,  ///< a kernel writes into the other device, within a process
  ipc,          ///< a copy into a GPU buffer of another process on the node
  gpu_mpi,      ///< MPI takes device pointers
};

/// As in the enumeration, but "auto" for `automatic`.
std::string name(HaloTransport transport);
HaloTransport parse_transport(std::string_view word);

/// Reads a list such as "0,1,2,3".
std::vector<int> parse_devices(std::string_view list);

struct RunOptions {
  /// In one process, a logical device for each entry; numbers may repeat. Under mpirun, the GPUs
  /// that a node's ranks take in turn. A build for CPUs counts the entries and ignores the numbers.
  std::vector<int> devices = {};

  /// A pair of parts that cannot use it falls back, unless it is required.
  HaloTransport transport = HaloTransport::automatic;
  bool require_transport = false;

  /// Overrides what MPI says of itself. If it is wrongly true, MPI crashes.
  std::optional<bool> gpu_aware_mpi = std::nullopt;

  /// From CEMENTITE_DEVICES, CEMENTITE_TRANSPORT, CEMENTITE_REQUIRE_TRANSPORT and
  /// CEMENTITE_GPU_AWARE_MPI.
  static RunOptions from_environment();
};

/// How two parts exchange ghosts.
struct PairReport {
  int lower = 0;
  int higher = 0;
  HaloTransport transport = HaloTransport::staged;
  std::string passed_over = {};  ///< each better transport, and why it was not taken
};

}  // namespace cementite
