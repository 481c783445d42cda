#pragma once

// What transports ask of a device: memory, copies, and order between queues. A build for CPUs has
// host devices, whose queues do each thing at once. This header needs no Kokkos.

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace cementite::detail {

using Memory = std::shared_ptr<char>;
using Event = std::shared_ptr<void>;

/// What another process needs to open a GPU's memory or event.
using IpcHandle = std::array<char, 64>;

using Uuid = std::array<char, 16>;

/// Every call makes the device the current one, since Kokkos may have changed that.
class Device {
 public:
  /// The halo's queue has the higher priority.
  enum Queue { work, halo };

  static const bool is_gpu;

  /// The GPUs that the process sees. It throws if a build for GPUs finds none.
  static int count();

  /// Their numbers, by ascending PCI address.
  static std::vector<int> in_pci_order();

  /// Without a stream for its work, it makes one.
  explicit Device(int id, void* work_stream = nullptr);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] void* stream(Queue queue) const { return streams_[queue].get(); }

  /// Tells GPUs apart, whichever numbers a process sees them by.
  [[nodiscard]] Uuid uuid() const;

  /// As "0000:3b:00.0"; empty for a host device.
  [[nodiscard]] std::string pci_address() const;

  /// A block of its own, which can be exported, unlike a Kokkos view.
  [[nodiscard]] Memory allocate(std::size_t bytes) const;

  /// Pins host memory for all GPUs, and returns it as this device's kernels see it.
  [[nodiscard]] Memory pin(const Memory& host, std::size_t bytes) const;

  /// Host memory that another device has pinned, as this one's kernels see it.
  [[nodiscard]] Memory address_of(const Memory& host) const;

  /// Lets this device reach another's memory, for as long as the process lasts.
  void enable_peer(int other) const;

  [[nodiscard]] IpcHandle export_memory(const Memory& memory) const;
  [[nodiscard]] Memory open_memory(const IpcHandle& handle) const;

  [[nodiscard]] Event make_event(bool for_other_processes = false) const;
  [[nodiscard]] IpcHandle export_event(const Event& event) const;
  [[nodiscard]] Event open_event(const IpcHandle& handle) const;

  /// Between any two places that the device reaches.
  void copy(Queue queue, void* to, const void* from, std::size_t bytes) const;
  void copy_to_peer(Queue queue, void* to, int other, const void* from, std::size_t bytes) const;

  void record(Queue queue, const Event& event) const;
  void wait(Queue queue, const Event& event) const;

  /// What `later` is given from now on waits for all that the other queue has been given.
  void order(Queue later) const;

  /// The host waits for the queue.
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
