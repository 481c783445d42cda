#include "cementite/parallel/fabric/detail/buffers.hpp"

#include "cementite/parallel/halo/host_memory.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

struct Entry {
  BufferKey key;
  Ticket ticket;
};

// A name would keep its pages beyond a run that is killed, so it goes once the node has them open.
struct Names {
  std::vector<Entry> made;

  Names() = default;
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;
  ~Names() {
    for (const auto& [key, ticket] : made) {
      if (key.sharing == Sharing::pages) forget_pages(ticket.handle.data());
    }
  }
};

}  // namespace

Ticket Buffers::allocate(const BufferKey& key) {
  if (key.sharing != Sharing::pages) {
    const Allocation made = hardware_.allocate(kind_of(key), key.bytes);
    own_[key] = made.memory;
    return made.ticket;
  }
  Ticket ticket{key.bytes};
  unique_page_name().copy(ticket.handle.data(), ticket.handle.size() - 1);
  try {
    own_[key] = hardware_.pin(shared_pages(ticket.handle.data(), key.bytes, true), key.bytes);
  } catch (const std::exception&) {
    forget_pages(ticket.handle.data());
    throw;
  }
  return ticket;
}

void Buffers::open(const BufferKey& key) {
  if (key.rank == ranks_.rank() || key.memory == FabricMemory::multicast || opened_.contains(key))
    return;
  opened_[key] = key.sharing == Sharing::pages ? hardware_.pin(pages_.at(key), key.bytes)
                                               : hardware_.open(kind_of(key), tickets_.at(key));
}

void Buffers::provide(const std::set<BufferKey>& all, const std::set<BufferKey>& used_here) {
  for (const BufferKey& key : all) {
    if (key.memory == FabricMemory::multicast && !replicas_.contains(key))
      replicas_[key] = hardware_.make_replicas(ranks_, key.bytes);
  }
  Names names;
  agree_on_errors(ranks_, [&] {
    for (const BufferKey& key : all) {
      if (key.rank != ranks_.rank() || replicas_.contains(key) || tickets_.contains(key)) continue;
      names.made.push_back({key, allocate(key)});
    }
  });
  const std::vector<Entry> fresh = gather_to_all(ranks_, names.made);
  for (const auto& [key, ticket] : fresh) tickets_[key] = ticket;
  agree_on_errors(ranks_, [&] {
    for (const auto& [key, ticket] : fresh) {
      if (key.sharing != Sharing::pages || key.rank == ranks_.rank() ||
          nodes_[key.rank] != nodes_[ranks_.rank()])
        continue;
      pages_[key] = shared_pages(ticket.handle.data(), key.bytes, false);
    }
    for (const BufferKey& key : used_here) open(key);
  });
}

char* Buffers::address(const BufferKey& key) const {
  if (key.memory == FabricMemory::multicast) return replicas_.at(key).all.get();
  return (key.rank == ranks_.rank() ? own_ : opened_).at(key).get();
}

char* Buffers::contents(const BufferKey& key) const {
  return key.memory == FabricMemory::multicast ? replicas_.at(key).own.get() : address(key);
}

// All must have closed a buffer before its owner frees it.
void Buffers::release() {
  opened_.clear();
  pages_.clear();
  static_cast<void>(ranks_.sum(0.0));
  replicas_.clear();
  own_.clear();
  tickets_.clear();
}

}  // namespace cementite::detail
