#pragma once

// collect_graph on a GPU. A warp collects the columns of one row in a hash table, and rows that
// overflow their table are retried with a larger one. A first pass counts, and a second one fills.

#include <algorithm>
#include <vector>

#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"

namespace cementite::detail {

/// The distinct columns of one row, in a hash table with linear probing. The table overflows beyond
/// half its capacity; concurrent insertions can exceed that limit by one for each lane.
struct ColumnSet {
  static constexpr Index vacant = -1;

  Index* slots;  ///< the table, [capacity], then a list of the members, then their count
  int capacity;  ///< a power of 2

  [[nodiscard]] static constexpr GlobalIndex words(GlobalIndex capacity) { return 2 * capacity; }
  [[nodiscard]] CEMENTITE_INLINE Index* members() const { return slots + capacity; }
  [[nodiscard]] CEMENTITE_INLINE volatile Index& size() const { return slots[2 * capacity - 1]; }
  [[nodiscard]] CEMENTITE_INLINE bool overflowed() const { return size() > capacity / 2; }

  CEMENTITE_INLINE void operator()(const Index* first, const Index* last) const {
    for (; first != last; ++first) (*this)(*first);
  }

  CEMENTITE_INLINE void operator()(Index column) const {
    for (unsigned at = static_cast<unsigned>(column) * 0x9e3779b1U >> 8;; ++at) {
      Index* slot = slots + (at & (capacity - 1));
      Index found = *static_cast<volatile Index*>(slot);
      if (found == column) return;
      if (found != vacant) continue;
      if (overflowed()) return;
#ifdef __CUDA_ARCH__
      found = atomicCAS(slot, vacant, column);
      if (found == vacant) members()[atomicAdd(slots + 2 * capacity - 1, 1)] = column;
      if (found == vacant || found == column) return;
#endif
    }
  }
};

/// Counts the columns of each row into `offsets` or, if `columns` is set, writes them in ascending
/// order. The hash tables are in shared memory, or in `tables` if `Large`.
template <class Source, bool Large>
struct CollectKernel {
  static constexpr int lanes = warp_size;
  static constexpr int packing = 4;
  static constexpr int blocks = 8;

  Source source;
  const Index* rows;  ///< the rows to process, or null for all
  int capacity;
  Index* tables;
  GlobalIndex* offsets;
  Index* columns;
  Index* overflows;  ///< the number of rows that overflowed, followed by those rows

  KOKKOS_FUNCTION void operator()(const Team<lanes>& team) const {
    const Index row = rows != nullptr ? rows[team.index] : team.index;
    if (columns != nullptr && offsets[row + 1] - offsets[row] > capacity / 2) return;
    const ColumnSet set{Large ? tables + GlobalIndex{2} * capacity * team.index
                              : reinterpret_cast<Index*>(team.scratch),
                        capacity};
    for (int k = team.lane; k < capacity; k += team.size) set.slots[k] = ColumnSet::vacant;
    if (team.lane == 0) set.size() = 0;
    team.barrier();
    source(row, team.lane, int{team.size}, set);
    team.barrier();
    const int size = set.size();
    if (columns == nullptr) {
      if (team.lane != 0) return;
      offsets[row] = size;
      if (set.overflowed()) overflows[1 + Kokkos::atomic_fetch_add(overflows, 1)] = row;
      return;
    }
    for (int k = team.lane; k < size; k += team.size) {
      const Index column = set.members()[k];
      int rank = 0;
      for (int other = 0; other < size; ++other) rank += set.members()[other] < column ? 1 : 0;
      columns[offsets[row] + rank] = column;
    }
  }
};

/// A set of rows, and the table capacity with which they are tried.
struct CollectRound {
  DeviceArray<Index> rows;  ///< empty for all rows
  Index size;
  int capacity;
};

/// Launches one round. Tables too large for shared memory are allocated for a batch of rows at a
/// time.
template <class Source>
void collect_rows(const ExecutionSpace& space, const Source& source, const CollectRound& round,
                  GlobalIndex* offsets, Index* columns, Index* overflows) {
  const char* label = "Cementite::Amg::collect_columns";
  const GlobalIndex words = ColumnSet::words(round.capacity);
  if (round.capacity <= 1024) {
    const CollectKernel<Source, false> kernel{source,  round.rows.data(), round.capacity, nullptr,
                                              offsets, columns,           overflows};
    launch_teams(space, label, round.size, words * sizeof(Index), kernel);
    return;
  }
  const auto batch = static_cast<Index>(std::clamp<GlobalIndex>((1 << 25) / words, 1, round.size));
  const auto tables = allocate<Index>(space, "Cementite::Amg::tables", batch * words);
  for (Index first = 0; first < round.size; first += batch) {
    launch_teams(space, label, min(batch, round.size - first), 0,
                 CollectKernel<Source, true>{source, round.rows.data() + first, round.capacity,
                                             tables.data(), offsets, columns, overflows});
  }
}

template <class Source>
Graph collect_graph(const ExecutionSpace& space, Index n_rows, const Source& source) {
  Graph graph{n_rows, 0,
              allocate_filled<GlobalIndex>(space, "Cementite::Amg::offsets", n_rows + 1)};
  std::vector<CollectRound> rounds;
  for (CollectRound next{{}, n_rows, 128}; next.size > 0;) {
    rounds.push_back(next);
    const auto overflows =
        allocate_filled<Index>(space, "Cementite::Amg::long_rows", next.size + 1);
    collect_rows(space, source, next, graph.offsets.data(), nullptr, overflows.data());
    const Index size = read(space, overflows, 0);
    next = {Kokkos::subview(overflows, std::pair(1, 1 + size)), size, 8 * next.capacity};
  }
  graph.n_entries = exclusive_scan(space, graph.offsets);
  graph.columns = allocate<Index>(space, "Cementite::Amg::columns", graph.n_entries);
  if (graph.n_entries == 0) return graph;
  for (const CollectRound& round : rounds) {
    collect_rows(space, source, round, graph.offsets.data(), graph.columns.data(), nullptr);
  }
  return graph;
}

}  // namespace cementite::detail
