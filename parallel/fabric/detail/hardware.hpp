#pragma once

// What the fabric test asks of a GPU, or of the host in its place.

#include "cementite/parallel/fabric/detail/pattern.hpp"
#include "cementite/parallel/fabric/fabric.hpp"
#include "cementite/parallel/runtime/device.hpp"

namespace cementite::detail {

/// How one rank reaches another's buffer.
enum class Sharing {
  none,     ///< it does not
  pointer,  ///< within a process
  pages,    ///< it lies in shared host memory
  ipc,      ///< within a node
  fabric,   ///< over NVLink, between nodes too
};

struct BufferKind {
  FabricMemory memory = FabricMemory::device;
  Sharing sharing = Sharing::none;
  bool pooled = false;
};

/// What another rank needs to open a buffer.
struct Ticket {
  std::size_t bytes = 0;
  char* address = nullptr;
  int device = 0;
  IpcHandle handle = {};  ///< or the name of shared pages
  void* pool = nullptr;
  IpcHandle place_in_pool = {};
  int process = 0, pool_file = 0;
};

struct Allocation {
  Memory memory;
  Ticket ticket;
};

struct Job {
  CopyMethod method;
  char* to;
  const char* from;
  std::size_t bytes;
  int iterations;
  double delay = 0;  ///< of each iteration, in seconds
};

struct Timing {
  double seconds = 0;
  std::uint32_t loads = 0;  ///< along a chain, the untimed ones too
  std::uint32_t link = 0;   ///< where they ended
};

struct Identity {
  std::string name;
  std::string chassis = {};
  std::string versions = {};
  Uuid uuid = {};
};

/// A rank's own replica, and the address that stands for all.
struct Replicas {
  Memory own, all;
};

class Hardware {
 public:
  virtual ~Hardware() = default;

  [[nodiscard]] virtual bool is_gpu() const = 0;
  [[nodiscard]] virtual Identity identity() const = 0;

  /// All three throw, with the reason, for what the hardware cannot do. All ranks make replicas
  /// together.
  virtual Allocation allocate(const BufferKind& kind, std::size_t bytes) = 0;
  virtual Memory open(const BufferKind& kind, const Ticket& ticket) = 0;
  virtual Replicas make_replicas(const Communicator& ranks, std::size_t bytes) = 0;

  /// Host memory as this hardware sees it.
  virtual Memory pin(const Memory& host, std::size_t bytes) = 0;

  /// These three return when they are done.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void fill(char* data, std::size_t bytes, const Pattern& pattern) = 0;
  virtual std::optional<std::size_t> first_wrong_word(const char* data, std::size_t bytes,
                                                      const Pattern& pattern) = 0;

  /// Jobs are made ready, started all at once, and waited for.
  virtual void prepare(const std::vector<Job>& jobs, bool gate) = 0;
  virtual void start() = 0;
  virtual std::vector<Timing> finish() = 0;
};

std::unique_ptr<Hardware> make_host_hardware();

/// Only a build for CUDA has one.
std::unique_ptr<Hardware> make_gpu_hardware(int gpu);

}  // namespace cementite::detail
