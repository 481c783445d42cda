#pragma once

// The engine is the interface between the dense products and a processor: memory, local arithmetic
// and ordered queues. This header needs neither CUDA nor Kokkos.

#include <memory>
#include <optional>

#include "cementite/core/error.hpp"
#include "cementite/parallel/dense/detail/block.hpp"
#include "cementite/parallel/runtime/device.hpp"

namespace cementite::detail {

/// An operand that is null, or lies where the processor cannot reach.
class PointerError : public InputError {
 public:
  using InputError::InputError;
};

/// An engine has three in-order queues, like CUDA streams: `work` computes, while `upload` and
/// `download` copy from and to the host. Events, numbered from 0, order one queue after another.
class Engine {
 public:
  enum Queue { work, upload, download };
  static constexpr int n_events = 12;  ///< two for each of the six staging buffers

  virtual ~Engine() = default;

  /// Whether the engine computes on memory other than the host's, as a GPU does.
  [[nodiscard]] virtual bool has_own_memory() const = 0;

  /// The device that the work queue belongs to, or null if there is none.
  [[nodiscard]] virtual const Device* device() const { return nullptr; }

  /// Returns whether `data` is resident. Throws a PointerError, which calls the operand `name`, if
  /// the engine can neither use nor copy the data.
  [[nodiscard]] virtual bool holds(const char* name, const void* data) const = 0;

  /// Allocates resident memory or host memory. Returns null on failure.
  [[nodiscard]] virtual std::shared_ptr<void> allocate(std::size_t bytes, bool resident) const = 0;

  /// These two run on the work queue and need resident blocks. The product must not vanish.
  virtual void multiply(const Product& product) = 0;
  virtual void update(const TileUpdate& update) = 0;

  /// Either block may be resident or not.
  virtual void copy(Queue queue, const Block& to, const Block& from) = 0;

  /// As in CUDA, `wait` holds a queue back until the work before the event's last `record` is done.
  virtual void record(Queue /*queue*/, int /*event*/) {}
  virtual void wait(Queue /*queue*/, int /*event*/) {}

  /// These two block the host until a queue, or the work that the caller has queued, is done.
  /// `wait_for_caller` also makes the engine's GPU the current one.
  virtual void finish(Queue /*queue*/) {}
  virtual void wait_for_caller() {}

  /// Restores the current GPU that `wait_for_caller` found.
  virtual void return_to_caller() noexcept {}
};

/// The engine of the CPU. Each operation completes at once, so events are not needed.
class HostEngine : public Engine {
 public:
  [[nodiscard]] bool has_own_memory() const override { return false; }
  [[nodiscard]] bool holds(const char* name, const void* data) const override;
  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes, bool resident) const override;
  void multiply(const Product& product) override;
  void update(const TileUpdate& update) override;
  void copy(Queue queue, const Block& to, const Block& from) override;
};

/// Limits OpenBLAS to this rank's share of the node's cores, unless the user has set a thread
/// count.
void share_blas_threads(int ranks_on_node);

/// Makes an engine for `gpu`, by default the current one. Each product first waits for
/// `callers_stream`, where null is the default stream.
std::unique_ptr<Engine> make_gpu_engine(std::optional<int> gpu, void* callers_stream);

bool lies_on_a_gpu(const void* data);

}  // namespace cementite::detail
