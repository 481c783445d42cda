// The steps of one exchange over a link, for each transport.

#include "cementite/parallel/halo/link.hpp"

namespace cementite::detail {

// Whether the receiver's queue can wait for an event of the sender's. Otherwise the sender's host
// must wait for the halo queue before it sends its message.
bool Link::ordered_by_events() const {
  return transport() == HaloTransport::ipc ||
         (in_one_process() && transport() != HaloTransport::staged);
}

char* Link::outbox(int channel) const {
  const Mailbox& box = *channels_[channel];
  return box.outbox ? box.outbox.get() : box.peer_inbox.get() + box.half * box.capacity;
}

void Link::dispatch(int channel, std::size_t sent, std::size_t expected) {
  Mailbox& box = *channels_[channel];
  box.n_sent = sent;
  box.n_expected = expected;
  transfer(box, sent);
  if (ordered_by_events() || !Device::is_gpu) send_messages(box);
}

// Queues the copy out of the outbox, for the transports that need one.
void Link::transfer(const Mailbox& box, std::size_t sent) const {
  const std::size_t half = box.half * box.capacity;
  if (box.host_out) {
    device_.copy(Device::halo, box.host_out.get(), box.outbox.get(), sent);
  } else if (transport() == HaloTransport::peer_copy) {
    device_.copy_to_peer(Device::halo, box.peer_inbox.get() + half, peer_identity_.device,
                         box.outbox.get(), sent);
  } else if (transport() == HaloTransport::ipc) {
    device_.copy(Device::halo, box.peer_inbox.get() + half, box.outbox.get(), sent);
  }
  // Waiting for an event that is not yet recorded has no effect. So the peer waits only after it
  // has received the token, which is sent after this call.
  if (ordered_by_events()) device_.record(Device::halo, box.sent[box.half]);
}

void Link::post(int channel) {
  if (ordered_by_events() || !Device::is_gpu) return;
  device_.finish(Device::halo);
  send_messages(*channels_[channel]);
}

// If the data goes straight into the peer's inbox, the message is only a token. Otherwise the
// message carries the data.
void Link::send_messages(Mailbox& box) const {
  if (box.peer_inbox) {
    box.messages->receive(peer_, &box.tokens[1], 1);
    box.messages->send(peer_, box.tokens.data(), 1);
    return;
  }
  box.messages->receive(peer_,
                        box.host_in ? box.host_in.get() : box.inbox.get() + box.half * box.capacity,
                        box.n_expected);
  box.messages->send(peer_, (box.host_out ? box.host_out : box.outbox).get(), box.n_sent);
}

const char* Link::collect(int channel) {
  Mailbox& box = *channels_[channel];
  char* message = box.inbox.get() + box.half * box.capacity;
  box.messages->wait();
  if (box.host_in) device_.copy(Device::halo, message, box.host_in.get(), box.n_expected);
  if (ordered_by_events()) device_.wait(Device::work, box.arrived[box.half]);
  box.half = 1 - box.half;
  return message;
}

}  // namespace cementite::detail
