// Probes the ways of sharing memory between ranks, from the best to the worst, and the optional
// kinds of memory.

#include "cementite/parallel/fabric/detail/routes.hpp"

#include <algorithm>
#include <array>

#include "cementite/core/error.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

bool uses(const FabricCopy& copy, FabricMemory memory) {
  return copy.source_memory == memory ||
         (copy.destination_memory == memory && copy.method != CopyMethod::latency);
}

}  // namespace

Routes::Routes(const Communicator& ranks, Hardware& hardware, const FabricOptions& options,
               bool shared_gpu)
    : ranks_(ranks),
      hardware_(hardware),
      nodes_(ranks.all_gather(ranks.size() > 1 ? ranks.network()->node : 0)) {
  if (ranks.size() > 1) choose_sharing(options.parts);
  const bool pooled = options.buffers == BufferStrategy::cudapool;
  if (pooled)
    no_pool_ = sharing_ == Sharing::pages ? "mapped host memory has no pools"
                                          : probe({FabricMemory::device, sharing_, true});
  if (pooled && !hardware.is_gpu()) no_pool_ = "there is no GPU";
  no_egm_ = probe({FabricMemory::egm, Sharing::fabric});
  // The probe without a pool comes first, because only it asks whether the GPU has fabric handles.
  if (pooled && no_egm_.empty()) no_egm_ = probe({FabricMemory::egm, Sharing::fabric, true});
  no_multicast_ = pooled             ? "it cannot come from a pool"
                  : shared_gpu       ? "it needs a GPU for each rank"
                  : ranks.size() < 2 ? "it needs 2 ranks or more"
                                     : probe({FabricMemory::multicast});
}

// The rank whose buffer `rank` probes on behalf of `peer`. The lowest rank of another node
// represents that whole node, which keeps the number of probes small.
int Routes::representative(int rank, int peer) const {
  return nodes_[peer] == nodes_[rank] ? peer : static_cast<int>(nodes_[peer]);
}

bool Routes::have_mutual_access(int a, int b) const {
  return opened_.contains({a, representative(a, b)}) && opened_.contains({b, representative(b, a)});
}

// Records in `opened_` which ranks can open each other's buffers. Returns an error message if any
// attempt failed.
std::string Routes::probe_pairs(Sharing sharing) {
  const int own = ranks_.rank();
  std::set<BufferKey> all;
  for (int rank = 0; rank < ranks_.size(); ++rank)
    all.insert({rank, FabricMemory::device, sharing, 4096, 0});
  Buffers buffers(ranks_, hardware_, nodes_, false);
  std::vector<std::array<int, 2>> found;
  std::string why;
  try {
    buffers.provide(all, {});
    agree_on_errors(ranks_, [&] {
      for (const BufferKey& key : all) {
        const bool near = nodes_[key.rank] == nodes_[own] || sharing == Sharing::fabric;
        if (key.rank == own || !near || representative(own, key.rank) != key.rank) continue;
        try {
          buffers.open(key);
          found.push_back({own, key.rank});
        } catch (const Error& error) {
          why = error.what();
        }
      }
      if (!why.empty()) throw Error(why);
    });
  } catch (const Error& error) {
    why = error.what();
  }
  buffers.release();
  opened_.clear();
  for (const auto& [rank, peer] : gather_to_all(ranks_, found)) opened_.emplace(rank, peer);
  return why;
}

// Returns why this kind of buffer is unavailable, or an empty string. Each rank opens a small
// buffer of the ranks on its node, and with fabric handles also that of the next rank.
std::string Routes::probe(const BufferKind& kind) const {
  std::set<BufferKey> all, used_here;
  for (int rank = 0; rank < (kind.memory == FabricMemory::multicast ? 1 : ranks_.size()); ++rank) {
    const BufferKey key{rank, kind.memory, kind.sharing, 4096, 0};
    all.insert(key);
    const bool is_next =
        kind.sharing == Sharing::fabric && rank == (ranks_.rank() + 1) % ranks_.size();
    const bool is_egm = kind.memory == FabricMemory::egm;
    if (kind.sharing != Sharing::none && (is_egm || have_mutual_access(rank, ranks_.rank())) &&
        (nodes_[rank] == nodes_[ranks_.rank()] || is_next))
      used_here.insert(key);
  }
  Buffers buffers(ranks_, hardware_, nodes_, kind.pooled);
  std::string why;
  try {
    buffers.provide(all, used_here);
  } catch (const Error& error) {
    why = error.what();
  }
  buffers.release();
  return why;
}

void Routes::choose_sharing(const RunOptions& options) {
  const Network& network = *ranks_.network();
  const bool gpu_aware =
      hardware_.is_gpu() && !network.threads && options.gpu_aware_mpi.value_or(network.gpu_aware);
  const auto attempt = [&](Sharing sharing) -> std::string {
    if (sharing == Sharing::pointer && !network.threads) return "the ranks are different processes";
    if (sharing == Sharing::ipc && network.threads) return "the ranks are in one process";
    std::string why = probe_pairs(sharing);
    // Fabric handles are chosen only if they connect different nodes. Within a node, ipc is as
    // good.
    const bool serves = std::ranges::any_of(opened_, [&](const auto& pair) {
      return sharing != Sharing::fabric || nodes_[pair.first] != nodes_[pair.second];
    });
    if (serves) sharing_ = sharing;
    return why;
  };
  const HaloTransport named = options.transport;
  stages_ = hardware_.is_gpu() && (!gpu_aware || named == HaloTransport::staged);
  if (named == HaloTransport::automatic) {
    const bool several_nodes = std::ranges::count(nodes_, nodes_[0]) < ranks_.size();
    for (const auto& [sharing, name, suits] :
         {std::tuple(Sharing::pointer, "peer_copy", network.threads),
          {Sharing::fabric, "fabric", hardware_.is_gpu() && several_nodes},
          {Sharing::ipc, "ipc", hardware_.is_gpu() && !network.threads},
          {Sharing::pages, "mapped", !hardware_.is_gpu()}}) {
      if (!suits) continue;
      const std::string why = attempt(sharing);
      const bool taken = sharing_ == sharing;
      if (!why.empty())
        passed_over_.push_back(text("passed over ", name, taken ? " for some pairs: " : ": ", why));
      if (taken) return;
    }
    return;
  }
  const std::string why = named == HaloTransport::staged ? ""
                          : named == HaloTransport::gpu_mpi
                              ? (gpu_aware ? "" : "MPI does not say that it knows GPUs")
                          : named == HaloTransport::mapped ? attempt(Sharing::pages)
                          : named == HaloTransport::ipc    ? attempt(Sharing::ipc)
                                                           : attempt(Sharing::pointer);
  if (!why.empty()) throw InputError(text("cannot use the transport ", name(named), ": ", why));
}

bool Routes::is_direct(const FabricCopy& copy) const {
  if (copy.source == copy.destination || uses(copy, FabricMemory::egm) ||
      uses(copy, FabricMemory::multicast))
    return true;
  return sharing_ != Sharing::none && have_mutual_access(copy.source, copy.destination);
}

Sharing Routes::sharing(const FabricCopy& copy, int owner, FabricMemory memory) const {
  if (memory == FabricMemory::egm) return Sharing::fabric;
  if (memory == FabricMemory::multicast || owner == copy.executor() || !is_direct(copy))
    return Sharing::none;
  return uses(copy, FabricMemory::egm) ? Sharing::fabric : sharing_;
}

std::string Routes::path(const FabricCopy& copy) const {
  if (uses(copy, FabricMemory::egm) || uses(copy, FabricMemory::multicast)) return "fabric";
  if (copy.source == copy.destination) return "local";
  if (!is_direct(copy)) return hardware_.is_gpu() && !stages_ ? "gpu_mpi" : "staged";
  if (sharing_ == Sharing::pointer)
    return copy.method == CopyMethod::ce ? "peer_copy" : "peer_access";
  return sharing_ == Sharing::pages ? "mapped" : sharing_ == Sharing::ipc ? "ipc" : "fabric";
}

std::string Routes::why_unsupported(const FabricCopy& copy) const {
  if (uses(copy, FabricMemory::egm) && !no_egm_.empty()) return "no EGM: " + no_egm_;
  if (uses(copy, FabricMemory::multicast) && !no_multicast_.empty())
    return "no multicast: " + no_multicast_;
  if (!no_pool_.empty()) return "no pools: " + no_pool_;
  if (is_direct(copy) || copy.method == CopyMethod::ce) return {};
  return text("a kernel of rank ", copy.executor(), " cannot reach the memory of rank ",
              copy.source + copy.destination - copy.executor(), " over ", path(copy));
}

}  // namespace cementite::detail
