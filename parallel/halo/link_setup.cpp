// The handshake in which the two ends of a link choose a transport and open mailboxes. After each
// step that can fail, the ends exchange their error messages, so that both fall back together.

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

constexpr std::size_t least_capacity = 1 << 16;

HaloTransport fallback_transport(HaloTransport transport) {
  return transport == HaloTransport::peer_access ? HaloTransport::peer_copy
         : transport == HaloTransport::ipc       ? HaloTransport::gpu_mpi
                                                 : HaloTransport::staged;
}

// Runs `step`, and returns the message of its exception, or an empty string.
template <class Step>
std::string error_message_of(const Step& step) {
  try {
    step();
    return {};
  } catch (const std::exception& error) {
    return error.what();
  }
}

// CUDA IPC requires the importer to close a handle before the exporter frees the resource, but a
// destructor must not wait for another process. So exported resources live until the process ends.
void keep_until_exit(std::shared_ptr<void> exported) {
  static std::mutex mutex;
  static auto& kept = *new std::vector<std::shared_ptr<void>>;
  const std::scoped_lock lock(mutex);
  kept.push_back(std::move(exported));
}

}  // namespace

// What the peer needs to reach a mailbox: a pointer within a process, the name of shared pages for
// `mapped` between processes, or IPC handles.
struct Link::Handles {
  const Mailbox* mailbox;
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

// Gives both ends the same error message: the lower rank's if it has one, or else the higher's.
std::string Link::agree_on_error(const std::string& error) const {
  std::array<char, 256> own{};
  error.copy(own.data(), own.size() - 1);
  const auto theirs = swap_with_peer(own);
  const bool ours = theirs[0] == '\0' || (own[0] != '\0' && endpoint_.ranks.rank() < peer_);
  return ours ? own.data() : theirs.data();
}

Link::Link(Endpoint& endpoint, int peer)
    : endpoint_(endpoint), device_(endpoint.device), peer_(peer) {
  const Network& network = *endpoint.ranks.network();
  const RunOptions& options = endpoint.options;
  const Identity own{network.node, device_.id(), options.gpu_aware_mpi.value_or(network.gpu_aware)};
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
  for (;; report_.transport = fallback_transport(transport())) {
    std::string why = agree_on_error(why_unusable(own));
    if (why.empty()) why = open(0, least_capacity);
    if (why.empty()) why = test_transport();
    if (why.empty()) return;
    if (required || transport() == HaloTransport::staged) {
      throw InputError(text(pair, " cannot use the transport ", name(transport()), ": ", why,
                            required ? "; choose another, or do not require it" : ""));
    }
    report_.passed_over +=
        text(report_.passed_over.empty() ? "" : "; ", name(transport()), ": ", why);
  }
}

// Why the build or the location of the two parts rules out the current transport, if they do.
std::string Link::why_unusable(const Identity& own) const {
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
  if (kind == HaloTransport::gpu_mpi && !own.gpu_aware)
    return "MPI does not say that it knows GPUs";
  return {};
}

void Link::reserve(int channel, std::size_t bytes) {
  if (channel < std::ssize(channels_) && channels_[channel] &&
      bytes <= channels_[channel]->capacity)
    return;
  const std::string why = open(channel, std::bit_ceil(std::max(bytes, least_capacity)));
  if (why.empty()) return;
  throw MemoryError(text("parts ", report_.lower, " and ", report_.higher, " have no room for ",
                         bytes, " bytes of ghosts over the transport ", name(transport()), ": ",
                         why));
}

// Gives the channel a new mailbox at both ends, and connects the two.
std::string Link::open(int channel, std::size_t capacity) {
  const auto box = std::make_shared<Mailbox>();
  box->capacity = capacity;
  box->messages = endpoint_.ranks.network()->requests(endpoint_.first_tag + channel);
  Handles own{box.get(), {}, {}, {}};
  std::string why = agree_on_error(error_message_of([&] { prepare(*box, own); }));
  if (why.empty()) {
    const Handles theirs = swap_with_peer(own);
    why = agree_on_error(error_message_of([&] { accept(*box, theirs); }));
  }
  if (own.page_name[0] != '\0') unlink_pages(own.page_name.data());
  if (!why.empty()) return why;
  if (channel >= std::ssize(channels_)) channels_.resize(channel + 1);
  all_mailboxes_.push_back(channels_[channel] = box);
  return {};
}

// Allocates this end's buffers and events, and fills in the handles for the peer.
void Link::prepare(Mailbox& box, Handles& handles) {
  const HaloTransport kind = transport();
  if (endpoint_.faults.unavailable.contains(kind)) throw Error("its set-up was made to fail");
  if (kind == HaloTransport::mapped) {
    if (!in_one_process()) unique_page_name().copy(handles.page_name.data(), 63);
    box.host_inbox = in_one_process()
                         ? private_pages(2 * box.capacity)
                         : shared_pages(handles.page_name.data(), 2 * box.capacity, true);
    box.inbox = device_.pin(box.host_inbox, 2 * box.capacity);
  } else {
    box.inbox = device_.allocate(2 * box.capacity);
    if (kind != HaloTransport::peer_access) box.outbox = device_.allocate(box.capacity);
  }
  if (kind == HaloTransport::staged && Device::is_gpu) {
    box.host_in = staging_buffer(box.capacity);
    box.host_out = staging_buffer(box.capacity);
  }
  if (kind == HaloTransport::peer_copy || kind == HaloTransport::peer_access) {
    device_.enable_peer(peer_identity_.device);
  }
  if (!ordered_by_events()) return;
  for (Event& event : box.sent) event = device_.make_event(kind == HaloTransport::ipc);
  if (kind != HaloTransport::ipc) return;
  handles.inbox = device_.export_memory(box.inbox);
  handles.sent = {device_.export_event(box.sent[0]), device_.export_event(box.sent[1])};
  for (const auto& exported : {Event(box.inbox), box.sent[0], box.sent[1]})
    keep_until_exit(exported);
}

// Opens the peer's inbox and events from the peer's handles.
void Link::accept(Mailbox& box, const Handles& handles) const {
  const HaloTransport kind = transport();
  if (kind == HaloTransport::staged || kind == HaloTransport::gpu_mpi) return;
  if (kind == HaloTransport::ipc) {
    box.peer_inbox = device_.open_memory(handles.inbox);
    box.arrived = {device_.open_event(handles.sent[0]), device_.open_event(handles.sent[1])};
  } else if (!in_one_process()) {
    box.peer_inbox = device_.pin(shared_pages(handles.page_name.data(), 2 * box.capacity, false),
                                 2 * box.capacity);
  } else {
    const Mailbox& theirs = *handles.mailbox;
    box.arrived = theirs.sent;
    box.peer_inbox = kind == HaloTransport::mapped
                         ? device_.address_of(Memory(theirs.inbox, theirs.host_inbox.get()))
                         : theirs.inbox;
  }
}

// Pinned host memory, or pageable memory with a warning if pinning fails.
Memory Link::staging_buffer(std::size_t bytes) {
  Memory pages = private_pages(bytes);
  const std::string why = error_message_of([&] {
    if (endpoint_.faults.pinning_fails) throw Error("it was made to fail");
    pages = Memory(device_.pin(pages, bytes), pages.get());
  });
  if (!why.empty() && !std::exchange(endpoint_.warned_of_pinning, true)) {
    std::cerr << text("warning: cannot pin host memory, which slows the halo: ", why, '\n');
  }
  return pages;
}

// Sends a test pattern in each direction through both halves of the inbox.
std::string Link::test_transport() {
  const auto pattern = [](int sender, int round) {
    std::vector<int> words(1024);
    std::iota(words.begin(), words.end(), (2 * sender + round + 1) << 10);
    return words;
  };
  // First try a transfer without a message. If it threw during a real exchange, the peer would
  // wait for the message for ever.
  std::string why = agree_on_error(error_message_of([&] {
    if (endpoint_.faults.breaking.contains(transport()))
      throw Error("its transfer was made to fail");
    const int word = 0;
    device_.copy(Device::halo, outbox(0), &word, sizeof word);
    transfer(*channels_[0], sizeof word);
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
  return agree_on_error(intact ? "" : "a test pattern did not arrive intact");
}

}  // namespace cementite::detail
