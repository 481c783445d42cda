// One exchange over a link.

#include "cementite/parallel/halo/link.hpp"

namespace cementite::detail {

// Otherwise the host waits for the halo's queue before it tells the peer.
bool Link::ordered_by_events() const {
  return transport() == HaloTransport::ipc ||
         (in_one_process() && transport() != HaloTransport::staged);
}

char* Link::outbox(int lane) const {
  const Mailbox& box = *lanes_[lane];
  return box.outbox ? box.outbox.get() : box.peer_inbox.get() + box.half * box.room;
}

void Link::dispatch(int lane, std::size_t sent, std::size_t expected) {
  Mailbox& box = *lanes_[lane];
  box.n_sent = sent;
  box.n_expected = expected;
  transfer(box, sent);
  if (ordered_by_events() || !Device::is_gpu) send_messages(box);
}

void Link::transfer(const Mailbox& box, std::size_t sent) const {
  const std::size_t half = box.half * box.room;
  if (box.host_out) {
    device_.copy(Device::halo, box.host_out.get(), box.outbox.get(), sent);
  } else if (transport() == HaloTransport::peer_copy) {
    device_.copy_to_peer(Device::halo, box.peer_inbox.get() + half, peer_identity_.device,
                         box.outbox.get(), sent);
  } else if (transport() == HaloTransport::ipc) {
    device_.copy(Device::halo, box.peer_inbox.get() + half, box.outbox.get(), sent);
  }
  // A wait for an event that is not yet recorded does nothing, so a message follows the record.
  if (ordered_by_events()) device_.record(Device::halo, box.sent[box.half]);
}

void Link::post(int lane) {
  if (ordered_by_events() || !Device::is_gpu) return;
  device_.finish(Device::halo);
  send_messages(*lanes_[lane]);
}

void Link::send_messages(Mailbox& box) const {
  if (box.peer_inbox) {
    box.messages->receive(peer_, &box.tokens[1], 1);
    box.messages->send(peer_, box.tokens.data(), 1);
    return;
  }
  box.messages->receive(peer_,
                        box.host_in ? box.host_in.get() : box.inbox.get() + box.half * box.room,
                        box.n_expected);
  box.messages->send(peer_, (box.host_out ? box.host_out : box.outbox).get(), box.n_sent);
}

const char* Link::collect(int lane) {
  Mailbox& box = *lanes_[lane];
  char* message = box.inbox.get() + box.half * box.room;
  box.messages->wait();
  if (box.host_in) device_.copy(Device::halo, message, box.host_in.get(), box.n_expected);
  if (ordered_by_events()) device_.wait(Device::work, box.arrived[box.half]);
  box.half = 1 - box.half;
  return message;
}

}  // namespace cementite::detail
