// The two implementations of TileExchange: by the communicator's messages, and by links between
// devices.

#include "cementite/parallel/dense/detail/tile_exchange.hpp"

#include <algorithm>
#include <utility>

#include "cementite/parallel/dense/detail/workspace.hpp"
#include "cementite/parallel/halo/link.hpp"

namespace cementite::detail {
namespace {

class MessageExchange final : public TileExchange {
 public:
  MessageExchange(GemmWorkspace& workspace, Communicator ranks)
      : workspace_(workspace),
        ranks_(std::move(ranks)),
        messages_(ranks_.network()->requests(tiles)) {}

  void open(const std::vector<PeerTransfer>& transfers) override {
    transfers_ = transfers;
    for (const auto& [peer, sent, expected] : transfers) {
      workspace_.reserve(boxes_[peer].out, sent, true);
      workspace_.reserve(boxes_[peer].in, expected, true);
    }
  }

  char* outbox(int peer) override { return static_cast<char*>(boxes_[peer].out.memory.get()); }
  char* inbox(int peer) override { return static_cast<char*>(boxes_[peer].in.memory.get()); }

  void start(bool) override {
    workspace_.engine().finish(Engine::work);
    for (const PeerTransfer& transfer : transfers_)
      messages_->receive(transfer.peer, inbox(transfer.peer), transfer.expected);
    for (const PeerTransfer& transfer : transfers_)
      messages_->send(transfer.peer, outbox(transfer.peer), transfer.sent);
  }

  void finish() override { messages_->wait(); }

 private:
  struct Boxes {
    Buffer out, in;
  };

  GemmWorkspace& workspace_;
  Communicator ranks_;
  std::map<int, Boxes> boxes_;
  std::vector<PeerTransfer> transfers_;
  // Declared last, so that pending requests end before their buffers are freed.
  std::unique_ptr<Requests> messages_;
};

class LinkExchange final : public TileExchange {
 public:
  explicit LinkExchange(Endpoint endpoint) : endpoint_(std::move(endpoint)) {}

  void open(const std::vector<PeerTransfer>& transfers) override {
    transfers_ = transfers;
    for (const auto& [peer, sent, expected] : transfers) {
      links_.try_emplace(peer, endpoint_, peer).first->second.reserve(0, std::max(sent, expected));
    }
  }

  char* outbox(int peer) override {
    return links_.contains(peer) ? links_.at(peer).outbox(0) : nullptr;
  }
  char* inbox(int peer) override { return inboxes_[peer]; }

  void start(bool host_is_busy) override {
    endpoint_.device.order(Device::halo);
    for (const auto& [peer, sent, expected] : transfers_)
      links_.at(peer).dispatch(0, sent, expected);
    posted_ = false;
    if (host_is_busy) post();
  }

  void finish() override {
    post();
    for (const PeerTransfer& transfer : transfers_)
      inboxes_[transfer.peer] = const_cast<char*>(links_.at(transfer.peer).collect(0));
    endpoint_.device.order(Device::work);
  }

  [[nodiscard]] std::optional<HaloTransport> transport(int peer) const override {
    if (!links_.contains(peer)) return std::nullopt;
    return links_.at(peer).report().transport;
  }

 private:
  void post() {
    if (std::exchange(posted_, true)) return;
    for (const PeerTransfer& transfer : transfers_) links_.at(transfer.peer).post(0);
  }

  Endpoint endpoint_;
  std::map<int, Link> links_;
  std::map<int, char*> inboxes_;
  std::vector<PeerTransfer> transfers_;
  bool posted_ = true;
};

}  // namespace

std::unique_ptr<TileExchange> make_exchange(GemmWorkspace& workspace, const Communicator& ranks,
                                            const RunOptions& transports) {
  const Device* device = workspace.engine().device();
  if (device == nullptr) return std::make_unique<MessageExchange>(workspace, ranks);
  return std::make_unique<LinkExchange>(Endpoint{ranks, transports, *device, tiles});
}

}  // namespace cementite::detail
