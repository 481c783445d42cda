#pragma once

// The path between two parts, which all their halos share. This header needs no Kokkos.
//
// In an exchange each end packs, `dispatch`es, `post`s and `collect`s, even if it has nothing to
// say. An inbox has two halves, which exchanges take in turn. That spares acknowledgements: the
// peer's message shows that it has unpacked the one before, whose half is the next to be written.

#include <array>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "cementite/parallel/runtime/device.hpp"
#include "cementite/parallel/runtime/network.hpp"
#include "cementite/parallel/transport.hpp"

namespace cementite::detail {

/// What tests and benchmarks inject.
struct Faults {
  double transfer_delay = 0;                 ///< in seconds, before this part's entries leave
  double unpack_delay = 0;                   ///< before it reads those that have come
  std::set<HaloTransport> unavailable = {};  ///< whose set-up fails here
  std::set<HaloTransport> corrupting = {};   ///< that garble their test pattern
  std::set<HaloTransport> breaking = {};     ///< whose first transfer throws
  bool pinning_fails = false;
};

/// What all of a part's links have in common.
struct Endpoint {
  Communicator ranks;
  RunOptions options;
  const Device& device;
  int first_tag = first_halo;  ///< that of lane 0
  Faults faults = {};
  bool warned_of_pinning = false;
};

/// Both ends make each call that is marked *together* at the same point. Parts that call their
/// peers in ascending order cannot block each other.
class Link {
 public:
  /// Together: takes the best transport that carries a test pattern intact. Both ends throw if
  /// there is none, or if a required one cannot be used.
  Link(Endpoint& endpoint, int peer);

  [[nodiscard]] const PairReport& report() const { return report_; }

  /// Together: makes room for that many bytes each way. Exchanges that are under way at once have a
  /// lane each.
  void reserve(int lane, std::size_t bytes);

  /// Where the halo's queue is to pack the next message.
  [[nodiscard]] char* outbox(int lane) const;

  /// Starts the packed message on its way, as far as it gets without the host waiting.
  void dispatch(int lane, std::size_t sent, std::size_t expected);

  /// Does the rest, for which the host may have to wait for the halo's queue.
  void post(int lane);

  /// Where the peer's message is for the work queue, once that is ordered after the halo's.
  [[nodiscard]] const char* collect(int lane);

 private:
  struct Mailbox {
    std::size_t room = 0;
    Memory inbox;              // two halves
    Memory peer_inbox;         // unless messages carry the data
    Memory outbox;             // unless kernels write to the peer
    Memory host_in, host_out;  // for staging
    Memory host_inbox;         // a mapped inbox, at the host's address
    std::array<Event, 2> sent, arrived;
    int half = 0;
    std::size_t n_sent = 0, n_expected = 0;
    std::array<char, 2> tokens = {};     // out and in
    std::unique_ptr<Requests> messages;  // last, so that it ends before its buffers
  };
  struct Identity {
    int node;
    int device;
    bool knows_gpus;
  };
  struct Offer;

  template <class T>
  T swap_with_peer(const T& own) const;
  [[nodiscard]] std::string agree(const std::string& complaint) const;

  [[nodiscard]] std::string objection(const Identity& own) const;
  [[nodiscard]] std::string open(int lane, std::size_t room);
  void prepare(Mailbox& box, Offer& offer);
  void accept(Mailbox& box, const Offer& offer) const;
  [[nodiscard]] Memory staging_buffer(std::size_t bytes);
  [[nodiscard]] std::string try_pattern();
  void transfer(const Mailbox& box, std::size_t sent) const;
  void send_messages(Mailbox& box) const;

  [[nodiscard]] HaloTransport transport() const { return report_.transport; }
  [[nodiscard]] bool in_one_process() const { return endpoint_.ranks.network()->threads; }
  [[nodiscard]] bool ordered_by_events() const;

  Endpoint& endpoint_;
  const Device& device_;
  int peer_;
  Identity peer_identity_{};
  PairReport report_;
  std::vector<std::shared_ptr<Mailbox>> lanes_;
  // Queues at either end may still use an outgrown mailbox. Rooms double, so these take little.
  std::vector<std::shared_ptr<Mailbox>> all_mailboxes_;
};

}  // namespace cementite::detail
