// How the two ends of a link choose a transport and open mailboxes.

#include <algorithm>
#include <bit>
#include <iostream>
#include <mutex>
#include <numeric>
#include <utility>

#include "cementite/core/error.hpp"
#include "cementite/parallel/halo/host_memory.hpp"
#include "cementite/parallel/halo/link.hpp"

namespace cementite::detail {
namespace {

constexpr std::size_t least_room = 1 << 16;

HaloTransport next_best(HaloTransport transport) {
  return transport == HaloTransport::peer_access ? HaloTransport::peer_copy
         : transport == HaloTransport::ipc       ? HaloTransport::gpu_mpi
                                                 : HaloTransport::staged;
}

template <class Step>
std::string complaint_of(const Step& step) {
  try {
    step();
    return {};
  } catch (const std::exception& error) {
    return error.what();
  }
}

// The importer must close before the exporter frees, and no destructor may wait for another
// process. So what is exported stays until this process ends.
void keep_for_good(std::shared_ptr<void> exported) {
  static std::mutex mutex;
  static auto& kept = *new std::vector<std::shared_ptr<void>>;
  const std::scoped_lock lock(mutex);
  kept.push_back(std::move(exported));
}

}  // namespace

// What the peer needs to reach a mailbox.
struct Link::Offer {
  const Mailbox* mailbox;  // within a process
  std::array<char, 64> page_name;
  IpcHandle inbox;
  std::array<IpcHandle, 2> sent;
};

template <class T>
T Link::swap_with_peer(const T& own) const {
  T theirs{};
  const auto messages = endpoint_.ranks.network()->requests(handshake);
  messages->receive(peer_, &theirs, sizeof theirs);
  messages->send(peer_, &own, sizeof own);
  messages->wait();
  return theirs;
}

// The lower end's complaint, or else the higher end's.
std::string Link::agree(const std::string& complaint) const {
  std::array<char, 256> own{};
  complaint.copy(own.data(), own.size() - 1);
  const auto theirs = swap_with_peer(own);
  const bool ours = theirs[0] == '\0' || (own[0] != '\0' && endpoint_.ranks.rank() < peer_);
  return ours ? own.data() : theirs.data();
}

Link::Link(Endpoint& endpoint, int peer)
    : endpoint_(endpoint), device_(endpoint.device), peer_(peer) {
  const Network& network = *endpoint.ranks.network();
  const RunOptions& options = endpoint.options;
  const Identity own{network.node, device_.id(),
                     options.gpu_aware_mpi.value_or(network.knows_gpus)};
  peer_identity_ = swap_with_peer(own);
  report_ = {std::min(network.rank, peer), std::max(network.rank, peer), options.transport};
  const std::string pair = text("parts ", report_.lower, " and ", report_.higher);
  if (swap_with_peer(options.transport) != options.transport) {
    throw InputError(pair + " ask for different transports; give all ranks the same");
  }
  const bool required = options.require_transport && options.transport != HaloTransport::automatic;
  if (options.transport == HaloTransport::automatic) {
    report_.transport = in_one_process()                  ? HaloTransport::peer_copy
                        : peer_identity_.node == own.node ? HaloTransport::ipc
                                                          : HaloTransport::gpu_mpi;
  }
  for (;; report_.transport = next_best(transport())) {
    std::string why = agree(objection(own));
    if (why.empty()) why = open(0, least_room);
    if (why.empty()) why = try_pattern();
    if (why.empty()) return;
    if (required || transport() == HaloTransport::staged) {
      throw InputError(text(pair, " cannot use the transport ", name(transport()), ": ", why,
                            required ? "; choose another, or do not require it" : ""));
    }
    report_.passed_over +=
        text(report_.passed_over.empty() ? "" : "; ", name(transport()), ": ", why);
  }
}

std::string Link::objection(const Identity& own) const {
  const HaloTransport kind = transport();
  const bool needs_gpus = kind == HaloTransport::ipc || kind == HaloTransport::gpu_mpi;
  if (needs_gpus && !Device::is_gpu) return "this build has no GPU";
  if (needs_gpus && in_one_process()) return "they are in one process";
  if ((kind == HaloTransport::peer_copy || kind == HaloTransport::peer_access) &&
      !in_one_process()) {
    return "they are in different processes";
  }
  if ((kind == HaloTransport::mapped || kind == HaloTransport::ipc) &&
      own.node != peer_identity_.node) {
    return "they are on different nodes";
  }
  if (kind == HaloTransport::gpu_mpi && !own.knows_gpus)
    return "MPI does not say that it knows GPUs";
  return {};
}

void Link::reserve(int lane, std::size_t bytes) {
  if (lane < std::ssize(lanes_) && lanes_[lane] && bytes <= lanes_[lane]->room) return;
  const std::string why = open(lane, std::bit_ceil(std::max(bytes, least_room)));
  if (why.empty()) return;
  throw MemoryError(text("parts ", report_.lower, " and ", report_.higher, " have no room for ",
                         bytes, " bytes of ghosts over the transport ", name(transport()), ": ",
                         why));
}

std::string Link::open(int lane, std::size_t room) {
  const auto box = std::make_shared<Mailbox>();
  box->room = room;
  box->messages = endpoint_.ranks.network()->requests(endpoint_.first_tag + lane);
  Offer own{box.get(), {}, {}, {}};
  std::string why = agree(complaint_of([&] { prepare(*box, own); }));
  if (why.empty()) {
    const Offer theirs = swap_with_peer(own);
    why = agree(complaint_of([&] { accept(*box, theirs); }));
  }
  if (own.page_name[0] != '\0') forget_pages(own.page_name.data());
  if (!why.empty()) return why;
  if (lane >= std::ssize(lanes_)) lanes_.resize(lane + 1);
  all_mailboxes_.push_back(lanes_[lane] = box);
  return {};
}

void Link::prepare(Mailbox& box, Offer& offer) {
  const HaloTransport kind = transport();
  if (endpoint_.faults.unavailable.contains(kind)) throw Error("its set-up was made to fail");
  if (kind == HaloTransport::mapped) {
    if (!in_one_process()) unique_page_name().copy(offer.page_name.data(), 63);
    box.host_inbox = in_one_process() ? private_pages(2 * box.room)
                                      : shared_pages(offer.page_name.data(), 2 * box.room, true);
    box.inbox = device_.pin(box.host_inbox, 2 * box.room);
  } else {
    box.inbox = device_.allocate(2 * box.room);
    if (kind != HaloTransport::peer_access) box.outbox = device_.allocate(box.room);
  }
  if (kind == HaloTransport::staged && Device::is_gpu) {
    box.host_in = staging_buffer(box.room);
    box.host_out = staging_buffer(box.room);
  }
  if (kind == HaloTransport::peer_copy || kind == HaloTransport::peer_access) {
    device_.enable_peer(peer_identity_.device);
  }
  if (!ordered_by_events()) return;
  for (Event& event : box.sent) event = device_.make_event(kind == HaloTransport::ipc);
  if (kind != HaloTransport::ipc) return;
  offer.inbox = device_.export_memory(box.inbox);
  offer.sent = {device_.export_event(box.sent[0]), device_.export_event(box.sent[1])};
  for (const auto& exported : {Event(box.inbox), box.sent[0], box.sent[1]}) keep_for_good(exported);
}

void Link::accept(Mailbox& box, const Offer& offer) const {
  const HaloTransport kind = transport();
  if (kind == HaloTransport::staged || kind == HaloTransport::gpu_mpi) return;
  if (kind == HaloTransport::ipc) {
    box.peer_inbox = device_.open_memory(offer.inbox);
    box.arrived = {device_.open_event(offer.sent[0]), device_.open_event(offer.sent[1])};
  } else if (!in_one_process()) {
    box.peer_inbox =
        device_.pin(shared_pages(offer.page_name.data(), 2 * box.room, false), 2 * box.room);
  } else {
    const Mailbox& theirs = *offer.mailbox;
    box.arrived = theirs.sent;
    box.peer_inbox = kind == HaloTransport::mapped
                         ? device_.address_of(Memory(theirs.inbox, theirs.host_inbox.get()))
                         : theirs.inbox;
  }
}

Memory Link::staging_buffer(std::size_t bytes) {
  Memory pages = private_pages(bytes);
  const std::string why = complaint_of([&] {
    if (endpoint_.faults.pinning_fails) throw Error("it was made to fail");
    pages = Memory(device_.pin(pages, bytes), pages.get());
  });
  if (!why.empty() && !std::exchange(endpoint_.warned_of_pinning, true)) {
    std::cerr << text("warning: cannot pin host memory, which slows the halo: ", why, '\n');
  }
  return pages;
}

// Through both halves of the mailbox.
std::string Link::try_pattern() {
  const auto pattern = [](int sender, int round) {
    std::vector<int> words(1024);
    std::iota(words.begin(), words.end(), (2 * sender + round + 1) << 10);
    return words;
  };
  // First with no message, for which the peer would wait for ever if a step threw here.
  std::string why = agree(complaint_of([&] {
    if (endpoint_.faults.breaking.contains(transport()))
      throw Error("its transfer was made to fail");
    const int word = 0;
    device_.copy(Device::halo, outbox(0), &word, sizeof word);
    transfer(*lanes_[0], sizeof word);
    device_.finish(Device::halo);
  }));
  if (!why.empty()) return why;
  bool intact = true;
  for (int round = 0; round < 2; ++round) {
    std::vector<int> words = pattern(endpoint_.ranks.rank(), round);
    if (endpoint_.faults.corrupting.contains(transport())) words.back() ^= 1;
    const std::size_t bytes = words.size() * sizeof(int);
    device_.copy(Device::halo, outbox(0), words.data(), bytes);
    dispatch(0, bytes, bytes);
    post(0);
    const char* message = collect(0);
    device_.order(Device::work);
    device_.copy(Device::work, words.data(), message, bytes);
    device_.finish(Device::work);
    intact = intact && words == pattern(peer_, round);
  }
  return agree(intact ? "" : "a test pattern did not arrive intact");
}

}  // namespace cementite::detail
