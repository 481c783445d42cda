// Allocates the fabric test's buffers, and exchanges the descriptors with which other ranks open
// them.

#include "cementite/parallel/fabric/detail/buffers.hpp"

#include "cementite/parallel/halo/host_memory.hpp"
#include "cementite/parallel/runtime/messages.hpp"

namespace cementite::detail {
namespace {

struct Entry {
  BufferKey key;
  BufferDescriptor descriptor;
};

// Unlinks the names of new shared-memory buffers once the node's ranks have opened them. A name
// that remained would keep its pages allocated after a killed run.
struct PageNameGuard {
  std::vector<Entry> made;

  PageNameGuard() = default;
  PageNameGuard(const PageNameGuard&) = delete;
  PageNameGuard& operator=(const PageNameGuard&) = delete;
  ~PageNameGuard() {
    for (const auto& [key, descriptor] : made) {
      if (key.sharing == Sharing::pages) unlink_pages(descriptor.handle.data());
    }
  }
};

}  // namespace

BufferDescriptor Buffers::allocate(const BufferKey& key) {
  if (key.sharing != Sharing::pages) {
    const Allocation made = hardware_.allocate(kind_of(key), key.bytes);
    own_[key] = made.memory;
    return made.descriptor;
  }
  BufferDescriptor descriptor{key.bytes};
  unique_page_name().copy(descriptor.handle.data(), descriptor.handle.size() - 1);
  try {
    own_[key] = hardware_.pin(shared_pages(descriptor.handle.data(), key.bytes, true), key.bytes);
  } catch (const std::exception&) {
    unlink_pages(descriptor.handle.data());
    throw;
  }
  return descriptor;
}

void Buffers::open(const BufferKey& key) {
  if (key.rank == ranks_.rank() || key.memory == FabricMemory::multicast || opened_.contains(key))
    return;
  opened_[key] = key.sharing == Sharing::pages ? hardware_.pin(pages_.at(key), key.bytes)
                                               : hardware_.open(kind_of(key), descriptors_.at(key));
}

void Buffers::provide(const std::set<BufferKey>& all, const std::set<BufferKey>& used_here) {
  for (const BufferKey& key : all) {
    if (key.memory == FabricMemory::multicast && !replicas_.contains(key))
      replicas_[key] = hardware_.make_replicas(ranks_, key.bytes);
  }
  PageNameGuard names;
  agree_on_errors(ranks_, [&] {
    for (const BufferKey& key : all) {
      if (key.rank != ranks_.rank() || replicas_.contains(key) || descriptors_.contains(key))
        continue;
      names.made.push_back({key, allocate(key)});
    }
  });
  const std::vector<Entry> fresh = gather_to_all(ranks_, names.made);
  for (const auto& [key, descriptor] : fresh) descriptors_[key] = descriptor;
  agree_on_errors(ranks_, [&] {
    for (const auto& [key, descriptor] : fresh) {
      if (key.sharing != Sharing::pages || key.rank == ranks_.rank() ||
          nodes_[key.rank] != nodes_[ranks_.rank()])
        continue;
      pages_[key] = shared_pages(descriptor.handle.data(), key.bytes, false);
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

// The sum is a barrier: all ranks must have closed a buffer before its owner frees it.
void Buffers::release() {
  opened_.clear();
  pages_.clear();
  static_cast<void>(ranks_.sum(0.0));
  replicas_.clear();
  own_.clear();
  descriptors_.clear();
}

}  // namespace cementite::detail
