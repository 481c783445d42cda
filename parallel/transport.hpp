#pragma once

// The options of a run: which devices it uses, and how ghost values travel between them. This
// header needs no Kokkos.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cementite {

/// The mechanism that carries a halo exchange between two parts.
enum class HaloTransport {
  automatic,    ///< peer_copy within a process, ipc within a node, gpu_mpi between nodes
  staged,       ///< through host memory and a message; always possible
  mapped,       ///< kernels write and read host memory that both parts map
  peer_copy,    ///< a copy from one device to the other, within a process
  peer_access,  ///< a kernel writes into the other device, within a process
  ipc,          ///< a copy into the GPU buffer of another process on the node, by CUDA IPC
  gpu_mpi,      ///< GPU-aware MPI, which takes device pointers
};

/// The enumerator's name, except that `automatic` gives "auto".
std::string name(HaloTransport transport);

/// The inverse of name(). Throws an InputError for any other word.
HaloTransport parse_transport(std::string_view word);

/// Parses a list of device numbers such as "0,1,2,3". Throws an InputError if the list is malformed
/// or has more than 256 entries.
std::vector<int> parse_devices(std::string_view list);

/// The devices and the halo transport of a run.
struct RunOptions {
  /// In a single process, each entry makes one logical device, and numbers may repeat. Under
  /// mpirun, the ranks of a node take these GPUs round-robin. A build for CPUs counts the entries
  /// and ignores the numbers.
  std::vector<int> devices = {};

  /// The preferred transport. A pair of parts that cannot use it falls back to another, or
  /// throws an InputError if `require_transport` is set and the transport is not `automatic`.
  HaloTransport transport = HaloTransport::automatic;
  bool require_transport = false;

  /// Overrides the detection of GPU-aware MPI. If this is true and MPI is not GPU-aware, MPI
  /// crashes.
  std::optional<bool> gpu_aware_mpi = std::nullopt;

  /// Reads CEMENTITE_DEVICES, CEMENTITE_TRANSPORT, CEMENTITE_REQUIRE_TRANSPORT and
  /// CEMENTITE_GPU_AWARE_MPI. The last two take 0 or 1. Throws an InputError that names a variable
  /// with an invalid value.
  static RunOptions from_environment();
};

/// The transport over which the parts `lower` and `higher` exchange ghosts.
struct PairReport {
  int lower = 0;
  int higher = 0;
  HaloTransport transport = HaloTransport::staged;
  std::string passed_over = {};  ///< each transport that was tried first, and why it failed
};

}  // namespace cementite
