#pragma once

// Sorting and searching short lists on a CPU. A key is compared with every entry, which has no
// branches and vectorises, so it beats an insertion sort or a binary search up to about the length
// below. This header needs no Kokkos.

#include "cementite/core/index.hpp"

namespace cementite::detail {

inline constexpr int short_list_length = 160;

/// Writes to `ranks[k]` the number of entries of `list` that are below `keys[k]`. The list has
/// `size` entries, `stride` apart. Both `keys` and `ranks` have room for a multiple of 8 values.
void count_below(const Index* keys, int n_keys, const Index* list, int size, int stride,
                 Index* ranks);

/// Writes the union of some rows of a table, ascending and without negative values, to `sorted`,
/// which has room for it. The rows are those that hold the `n_entries` given
/// entries of the table; no row holds a value twice. Returns the union's size, or -1 if it may be
/// too long.
int union_of_rows(const Index* table, int width, const Index* entries, Index n_entries,
                  Index* sorted);

}  // namespace cementite::detail
