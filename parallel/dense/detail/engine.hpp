#pragma once

// What dense products ask of a processor. This header needs neither CUDA nor Kokkos.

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

/// Work is queued, and each queue keeps its order. The host's engine does each thing at once.
class Engine {
 public:
  enum Queue { work, upload, download };
  static constexpr int n_marks = 12;

  virtual ~Engine() = default;

  [[nodiscard]] virtual bool has_own_memory() const = 0;

  /// The GPU whose work queue this is, if there is one.
  [[nodiscard]] virtual const Device* device() const { return nullptr; }

  /// Whether `name` is resident. It throws a PointerError if it cannot be used at all.
  [[nodiscard]] virtual bool holds(const char* name, const void* data) const = 0;

  [[nodiscard]] virtual std::shared_ptr<void> allocate(std::size_t bytes, bool resident) const = 0;

  /// On the work queue, for resident blocks. The product does not vanish.
  virtual void multiply(const Product& product) = 0;
  virtual void blend(const Blend& blend) = 0;

  /// Either block may be resident or not.
  virtual void copy(Queue queue, const Block& to, const Block& from) = 0;

  /// A queue that waits for a mark goes on once all before that mark's last record is done.
  virtual void record(Queue /*queue*/, int /*mark*/) {}
  virtual void wait(Queue /*queue*/, int /*mark*/) {}

  /// The host waits for a queue, or for the work that the caller has queued.
  virtual void finish(Queue /*queue*/) {}
  virtual void wait_for_caller() {}

  /// Undoes what `wait_for_caller` has changed for the calling thread.
  virtual void return_to_caller() noexcept {}
};

class HostEngine : public Engine {
 public:
  [[nodiscard]] bool has_own_memory() const override { return false; }
  [[nodiscard]] bool holds(const char* name, const void* data) const override;
  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes, bool resident) const override;
  void multiply(const Product& product) override;
  void blend(const Blend& blend) override;
  void copy(Queue queue, const Block& to, const Block& from) override;
};

/// Keeps the BLAS of the ranks on one node from starting more threads than it has cores.
void share_blas_threads(int ranks_on_node);

/// By default on the current GPU. A null stream is the default one.
std::unique_ptr<Engine> make_gpu_engine(std::optional<int> gpu, void* callers_stream);

bool lies_on_a_gpu(const void* data);

}  // namespace cementite::detail
