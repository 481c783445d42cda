#pragma once

// The device operations that halo transports need: memory, copies, and ordering between queues. On
// CUDA a queue is a stream. In a build for CPUs the queues execute each operation immediately. This
// header needs no Kokkos.

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace cementite::detail {

/// Owning handles to a block of host or device memory, and to a CUDA event.
using Memory = std::shared_ptr<char>;
using Event = std::shared_ptr<void>;

/// A CUDA IPC handle, with which another process can open a GPU's memory or event.
using IpcHandle = std::array<char, 64>;

using Uuid = std::array<char, 16>;

/// One part's GPU, with its two queues. Each operation makes that GPU the current device first,
/// since Kokkos may have changed the current device. A failed CUDA call throws a GpuError.
class Device {
 public:
  /// The halo queue has the higher priority, so that communication overtakes computation.
  enum Queue { work, halo };

  static const bool is_gpu;

  /// The number of GPUs that the process sees. Throws if a build for GPUs finds none.
  static int count();

  /// The numbers of the visible GPUs, sorted by PCI address.
  static std::vector<int> in_pci_order();

  /// Borrows `work_stream` as the work queue, or creates a stream if it is null.
  explicit Device(int id, void* work_stream = nullptr);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] void* stream(Queue queue) const { return streams_[queue].get(); }

  /// Identifies the GPU across processes, which may number their GPUs differently.
  [[nodiscard]] Uuid uuid() const;

  /// The PCI address, such as "0000:3b:00.0". It is empty for a host device.
  [[nodiscard]] std::string pci_address() const;

  /// Allocates device memory as a block of its own, which unlike a Kokkos view can be exported.
  [[nodiscard]] Memory allocate(std::size_t bytes) const;

  /// Pins host memory for all GPUs, and returns its address for this device's kernels.
  [[nodiscard]] Memory pin(const Memory& host, std::size_t bytes) const;

  /// The address, for this device's kernels, of host memory that is already pinned.
  [[nodiscard]] Memory address_of(const Memory& host) const;

  /// Enables peer access to the memory of GPU `other`, for the rest of the process. Throws an Error
  /// if the hardware does not allow it.
  void enable_peer(int other) const;

  /// CUDA IPC: one process exports memory from allocate(), and another process opens it.
  [[nodiscard]] IpcHandle export_memory(const Memory& memory) const;
  [[nodiscard]] Memory open_memory(const IpcHandle& handle) const;

  /// Only an event that was made `for_other_processes` can be exported.
  [[nodiscard]] Event make_event(bool for_other_processes = false) const;
  [[nodiscard]] IpcHandle export_event(const Event& event) const;
  [[nodiscard]] Event open_event(const IpcHandle& handle) const;

  /// Queues a copy between any two addresses that the device can reach.
  void copy(Queue queue, void* to, const void* from, std::size_t bytes) const;
  void copy_to_peer(Queue queue, void* to, int other, const void* from, std::size_t bytes) const;

  /// After wait(), a queue's later work waits for the work that preceded the event's last record().
  void record(Queue queue, const Event& event) const;
  void wait(Queue queue, const Event& event) const;

  /// Makes all future work on the queue `later` wait for the work that is now on the other queue.
  void order(Queue later) const;

  /// Blocks the host until the queue is empty.
  void finish(Queue queue) const;

  /// Keeps a queue idle for a time, for tests and benchmarks.
  void delay(Queue queue, double seconds) const;

 private:
  void make_current() const;

  int id_;
  std::array<std::shared_ptr<void>, 2> streams_;
  Event marker_;
};

}  // namespace cementite::detail
