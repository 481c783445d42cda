#pragma once

// For tests that all ranks run together: those of mpirun, and else threads. They must not ASSERT,
// since a rank that left would hang the rest.

#include <functional>
#include <memory>
#include <vector>

#include "cementite/parallel/dense/detail/workspace.hpp"
#include "support/test.hpp"

namespace cementite::test {

/// On 1 to 5 threads; under mpirun, on its ranks.
void on_ranks(const std::function<void(const Communicator&)>& body);

/// The two pretended GPUs put off their work for as long as their queues' order allows, but for the
/// second's transfers. So a wait that is missing gives a wrong result on any machine. A linked one
/// is pretended too, and sends its tiles over the halos' transports.
enum class Machine { host, late_gpu, eager_transfers, linked, gpu };

/// Those that this build has.
std::vector<Machine> machines();

GemmContext make_context(Machine machine, const GemmOptions& options = {},
                         HaloTransport transport = HaloTransport::automatic);

/// A copy of some host entries, in the context's own memory if it has any and `on_device` says so.
class Placed {
 public:
  template <class T>
  Placed(const GemmContext& context, std::vector<T>& values, bool on_device)
      : Placed(context,
               detail::Block::packed(reinterpret_cast<char*>(values.data()),
                                     {0, 0, std::ssize(values), 1}, detail::scalar_type<T>, false),
               on_device) {}

  /// Null if there are no entries.
  template <class T>
  [[nodiscard]] T* as() const {
    return home_.empty() ? nullptr : reinterpret_cast<T*>(block_.data);
  }

  /// Writes them back.
  void fetch() const;

 private:
  Placed(const GemmContext& context, const detail::Block& home, bool on_device);

  detail::Engine& engine_;
  detail::Block home_, block_;
  std::shared_ptr<void> memory_;
};

}  // namespace cementite::test
