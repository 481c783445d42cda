#pragma once

// Large host arrays that threads fill. This header needs no Kokkos.

#include <memory>
#include <vector>

#include "cementite/core/host/chunks.hpp"
#include "cementite/core/host/huge_pages.hpp"

namespace cementite::detail {

template <class T>
struct BulkAllocator {
  using value_type = T;

  BulkAllocator() = default;
  template <class U>
  explicit BulkAllocator(const BulkAllocator<U>&) {}

  T* allocate(std::size_t size) {
    T* start = std::allocator<T>().allocate(size);
    ask_for_huge_pages(start, size * sizeof(T));
    return start;
  }
  void deallocate(T* start, std::size_t size) { std::allocator<T>().deallocate(start, size); }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }

  friend bool operator==(const BulkAllocator&, const BulkAllocator&) { return true; }
};

/// A vector whose entries are uninitialised unless a value is given. Zeroing them would take every
/// page fault on one thread, which costs more than computing the entries.
template <class T>
using BulkVector = std::vector<T, BulkAllocator<T>>;

/// Like map_chunks, for `work` that returns nothing.
template <class Work>
void for_chunks(Index size, const Work& work) {
  map_chunks(size, [&](Index begin, Index end) {
    work(begin, end);
    return 0;
  });
}

/// Copies the entries of a contiguous range on threads, and converts them to T.
template <class T, class Range>
BulkVector<T> bulk_copy(const Range& from) {
  constexpr std::size_t run = 16;  // so that the number of runs fits an Index
  BulkVector<T> to(from.size());
  for_chunks(static_cast<Index>((to.size() + run - 1) / run), [&](Index begin, Index end) {
    const std::size_t last = std::min(end * run, to.size());
    for (std::size_t k = begin * run; k < last; ++k) to[k] = static_cast<T>(from[k]);
  });
  return to;
}

}  // namespace cementite::detail
