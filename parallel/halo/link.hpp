#pragma once

// The connection between two parts, which all their halos share. This header needs no Kokkos.
//
// In an exchange each end packs its outbox and calls `dispatch`, `post` and `collect`, even if its
// message is empty. Concurrent exchanges use separate *channels*, each with its own mailbox and
// message tag.
//
// An inbox is double-buffered: successive exchanges alternate between its two halves. So no
// acknowledgements are needed. The peer's message proves that the peer has unpacked the previous
// message, whose half is the next to be written.

#include <array>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "cementite/parallel/runtime/device.hpp"
#include "cementite/parallel/runtime/network.hpp"
#include "cementite/parallel/transport.hpp"

namespace cementite::detail {

/// Fault injection, for tests and benchmarks.
struct Faults {
  double transfer_delay = 0;                 ///< seconds before this part packs and sends
  double unpack_delay = 0;                   ///< seconds before this part unpacks
  std::set<HaloTransport> unavailable = {};  ///< transports whose set-up fails here
  std::set<HaloTransport> corrupting = {};   ///< transports that garble their test pattern
  std::set<HaloTransport> breaking = {};     ///< transports whose first transfer throws
  bool pinning_fails = false;
};

/// The state that all links of one part share.
struct Endpoint {
  Communicator ranks;
  RunOptions options;
  const Device& device;
  int first_tag = first_halo;  ///< the message tag of channel 0
  Faults faults = {};
  bool warned_of_pinning = false;
};

/// One end of the connection. Both ends must make each call that is marked *pairwise* at the same
/// point. There is no deadlock as long as each part calls its peers in ascending order.
class Link {
 public:
  /// Pairwise: chooses the best transport that carries a test pattern intact. Both ends throw an
  /// InputError if there is none, or if a required transport cannot be used.
  Link(Endpoint& endpoint, int peer);

  [[nodiscard]] const PairReport& report() const { return report_; }

  /// Pairwise: ensures that the channel can carry `bytes` in each direction. Throws a MemoryError
  /// at both ends if the buffers cannot be allocated.
  void reserve(int channel, std::size_t bytes);

  /// The buffer into which the halo queue must pack the next message.
  [[nodiscard]] char* outbox(int channel) const;

  /// Starts sending the `sent` packed bytes and receiving `expected` bytes, as far as is possible
  /// without blocking the host.
  void dispatch(int channel, std::size_t sent, std::size_t expected);

  /// Posts the messages that `dispatch` could not, for which the host waits for the halo queue.
  void post(int channel);

  /// Waits for the peer's message, and returns its address. The work queue may read the message
  /// once that queue has been ordered after the halo queue.
  [[nodiscard]] const char* collect(int channel);

 private:
  // The buffers and events of one channel. The transport decides which of them are used.
  struct Mailbox {
    std::size_t capacity = 0;            // bytes of one message
    Memory inbox;                        // [2][capacity]
    Memory peer_inbox;                   // null if the network's messages carry the data
    Memory outbox;                       // null if kernels pack straight into `peer_inbox`
    Memory host_in, host_out;            // host buffers of the staged transport on a GPU
    Memory host_inbox;                   // a mapped inbox, at the host's address
    std::array<Event, 2> sent, arrived;  // [half]; `arrived` is the peer's `sent`
    int half = 0;                        // the half that the current exchange uses
    std::size_t n_sent = 0, n_expected = 0;
    std::array<char, 2> tokens = {};     // one-byte "data is ready" messages, out and in
    std::unique_ptr<Requests> messages;  // declared last, to be destroyed before the buffers
  };
  // What each end tells the other before they choose a transport.
  struct Identity {
    int node;
    int device;
    bool gpu_aware;
  };
  struct Handles;

  template <class T>
  T swap_with_peer(const T& own) const;
  [[nodiscard]] std::string agree_on_error(const std::string& error) const;

  // The functions that return a string return an error message, which is empty on success.
  [[nodiscard]] std::string why_unusable(const Identity& own) const;
  [[nodiscard]] std::string open(int channel, std::size_t capacity);
  void prepare(Mailbox& box, Handles& handles);
  void accept(Mailbox& box, const Handles& handles) const;
  [[nodiscard]] Memory staging_buffer(std::size_t bytes);
  [[nodiscard]] std::string test_transport();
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
  std::vector<std::shared_ptr<Mailbox>> channels_;
  // Outgrown mailboxes are kept, since the queues at either end may still use them. Capacities at
  // least double, so the old ones take less memory than the current ones.
  std::vector<std::shared_ptr<Mailbox>> all_mailboxes_;
};

}  // namespace cementite::detail
