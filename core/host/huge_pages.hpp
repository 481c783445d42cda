#pragma once

// Transparent huge pages for large host arrays. This header needs no Kokkos.

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

namespace cementite::detail {

/// Asks for huge pages for memory that has not been written yet. They save most page faults, which
/// threads would otherwise queue for, and speed up random access. The kernel may ignore the hint.
inline void ask_for_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t page = 2 << 20;
  const std::size_t skip = -reinterpret_cast<std::uintptr_t>(start) % page;
  if (bytes < skip + page) return;
  madvise(static_cast<char*>(start) + skip, (bytes - skip) / page * page, MADV_HUGEPAGE);
}

}  // namespace cementite::detail
