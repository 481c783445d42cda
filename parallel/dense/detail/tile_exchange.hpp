#pragma once

// Carries resident tiles between ranks: as messages on the host, over the halos' links on GPUs.

#include <memory>
#include <optional>
#include <vector>

#include "cementite/parallel/communicator.hpp"
#include "cementite/parallel/transport.hpp"

namespace cementite::detail {

class GemmWorkspace;

/// The bytes that go to a peer and come from it. The peer has the same leg, reversed.
struct Leg {
  int peer;
  std::size_t sent, expected;
};

/// An exchange is `open`, work that fills the outboxes, `start`, other work, and `finish`. An inbox
/// may be read until the next `start`, unless `open` has had to make room.
class TileExchange {
 public:
  virtual ~TileExchange() = default;

  /// The legs are in ascending order of peers, and none is empty both ways.
  virtual void open(const std::vector<Leg>& legs) = 0;
  [[nodiscard]] virtual char* outbox(int peer) = 0;

  /// If the host is about to be busy, it first does its own share of the sending.
  virtual void start(bool host_is_busy) = 0;
  virtual void finish() = 0;
  [[nodiscard]] virtual char* inbox(int peer) = 0;

  [[nodiscard]] virtual std::optional<HaloTransport> transport(int /*peer*/) const { return {}; }
};

std::unique_ptr<TileExchange> make_exchange(GemmWorkspace& workspace, const Communicator& ranks,
                                            const RunOptions& transports);

}  // namespace cementite::detail
