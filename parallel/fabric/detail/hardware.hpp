#pragma once

// The interface between the fabric test and a GPU. The host implements it too, so that the test
// also runs without a GPU.

#include "cementite/parallel/fabric/detail/pattern.hpp"
#include "cementite/parallel/fabric/fabric.hpp"
#include "cementite/parallel/runtime/device.hpp"

namespace cementite::detail {

/// How other ranks access a buffer.
enum class Sharing {
  none,     ///< only the owner accesses it
  pointer,  ///< by its address, within a process
  pages,    ///< as shared host memory, within a node
  ipc,      ///< by a CUDA IPC handle, within a node
  fabric,   ///< by a fabric handle over NVLink, also between nodes
};

struct BufferKind {
  FabricMemory memory = FabricMemory::device;
  Sharing sharing = Sharing::none;
  bool pooled = false;
};

/// What another rank needs to open a buffer. It is sent as plain bytes.
struct BufferDescriptor {
  std::size_t bytes = 0;
  char* address = nullptr;
  int device = 0;
  IpcHandle handle = {};  ///< an IPC or fabric handle, or the name of shared pages
  void* pool = nullptr;
  IpcHandle pool_pointer = {};     ///< the exported pointer of an allocation from a pool
  int process = 0, pool_file = 0;  ///< the owner's process id, and its pool's file descriptor
};

struct Allocation {
  Memory memory;
  BufferDescriptor descriptor;
};

/// A copy as its executor runs it, with addresses that are valid on that rank.
struct CopyJob {
  CopyMethod method;
  char* to;
  const char* from;
  std::size_t bytes;
  int iterations;
  double delay = 0;  ///< injected into each iteration, in seconds
};

struct Timing {
  double seconds = 0;
  std::uint32_t loads = 0;  ///< for a latency: the number of loads, including the warm-up
  std::uint32_t link = 0;   ///< for a latency: the link of the chain at which the chase ended
};

struct Identity {
  std::string name;
  std::string chassis = {};
  std::string versions = {};
  Uuid uuid = {};
};

/// A multicast buffer: this rank's replica, and the multicast address that reaches all replicas.
struct Replicas {
  Memory own, all;
};

class Hardware {
 public:
  virtual ~Hardware() = default;

  [[nodiscard]] virtual bool is_gpu() const = 0;
  [[nodiscard]] virtual Identity identity() const = 0;

  /// These three throw an Error with the reason if the hardware lacks the kind of memory.
  /// `make_replicas` is collective.
  virtual Allocation allocate(const BufferKind& kind, std::size_t bytes) = 0;
  virtual Memory open(const BufferKind& kind, const BufferDescriptor& descriptor) = 0;
  virtual Replicas make_replicas(const Communicator& ranks, std::size_t bytes) = 0;

  /// Pins host memory, and returns the address at which this hardware accesses it.
  virtual Memory pin(const Memory& host, std::size_t bytes) = 0;

  /// These three are synchronous.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void fill(char* data, std::size_t bytes, const Pattern& pattern) = 0;
  virtual std::optional<std::size_t> first_wrong_word(const char* data, std::size_t bytes,
                                                      const Pattern& pattern) = 0;

  /// `prepare` sets up the jobs, `start` runs them concurrently, and `finish` waits for them and
  /// returns a timing for each. With `gate`, a GPU queues work in `prepare` and holds it back until
  /// `start`.
  virtual void prepare(const std::vector<CopyJob>& jobs, bool gate) = 0;
  virtual void start() = 0;
  virtual std::vector<Timing> finish() = 0;
};

std::unique_ptr<Hardware> make_host_hardware();

/// Throws an Error in a build without CUDA.
std::unique_ptr<Hardware> make_gpu_hardware(int gpu);

}  // namespace cementite::detail
