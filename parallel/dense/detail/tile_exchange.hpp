#pragma once

// Carries resident tiles between ranks: as messages on the host, and over the halo exchange's kind
// of link between GPUs.

#include <memory>
#include <optional>
#include <vector>

#include "cementite/parallel/communicator.hpp"
#include "cementite/parallel/transport.hpp"

namespace cementite::detail {

class GemmWorkspace;

/// The numbers of bytes to send to one peer and to receive from it. The peer must list the same
/// transfer with the two numbers swapped.
struct PeerTransfer {
  int peer;
  std::size_t sent, expected;
};

/// An exchange consists of `open`, work that fills the outboxes, `start`, other work to overlap
/// with, and `finish`. An inbox stays valid until the next `start`, unless `open` has to grow it.
class TileExchange {
 public:
  virtual ~TileExchange() = default;

  /// The transfers must be in ascending order of peers, and none may be empty in both directions.
  virtual void open(const std::vector<PeerTransfer>& transfers) = 0;
  [[nodiscard]] virtual char* outbox(int peer) = 0;

  /// Starts sending. With `host_is_busy`, the host does its part of the sending now instead of in
  /// `finish`, so that peers do not wait for its next product.
  virtual void start(bool host_is_busy) = 0;
  virtual void finish() = 0;
  [[nodiscard]] virtual char* inbox(int peer) = 0;

  [[nodiscard]] virtual std::optional<HaloTransport> transport(int /*peer*/) const { return {}; }
};

/// Uses links if the workspace's engine has a device, and else messages.
std::unique_ptr<TileExchange> make_exchange(GemmWorkspace& workspace, const Communicator& ranks,
                                            const RunOptions& transports);

}  // namespace cementite::detail
