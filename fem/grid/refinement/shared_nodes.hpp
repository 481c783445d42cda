#pragma once

// Finds the nodes that cells share on their edges and faces. Needs no Kokkos.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "cementite/fem/grid/refinement/split_patterns.hpp"

namespace cementite::detail {

/// A hash table from a point on the rim of a cell to its node.
class SharedNodes {
 public:
  /// The node at a point of the cell with these nodes; `fresh`, if it has none yet.
  Index find_or_add(const SplitPoint& point, std::span<const Index> cell, Index fresh) {
    if (2 * entries_.size() >= slots_.size()) grow();
    const Entry entry = make_entry(point, cell, fresh);
    Index& slot = slot_of(entry);
    if (slot >= 0) return entries_[slot].node;
    slot = static_cast<Index>(entries_.size());
    entries_.push_back(entry);
    return fresh;
  }

 private:
  /// Every cell that has the point sees the same vertices with the same weights.
  struct Entry {
    std::array<Index, 4> vertices;
    std::array<std::uint16_t, 4> weights;
    Index node;
  };

  static Entry make_entry(const SplitPoint& point, std::span<const Index> cell, Index node) {
    Entry entry{{}, {}, node};
    for (const auto& [vertex, weight] : point.vertices) {
      int rank = 0;
      for (const auto& other : point.vertices) rank += cell[other.first] < cell[vertex] ? 1 : 0;
      entry.vertices[rank] = cell[vertex];
      entry.weights[rank] = static_cast<std::uint16_t>(weight);
    }
    return entry;
  }

  Index& slot_of(const Entry& entry) {
    std::uint64_t hash = 0;
    for (int k = 0; k < 4; ++k) {
      hash += static_cast<std::uint64_t>(entry.vertices[k]) << 16U | entry.weights[k];
      hash *= 0x9E3779B97F4A7C15ULL;
      hash ^= hash >> 32U;
    }
    for (;; ++hash) {
      Index& slot = slots_[hash & (slots_.size() - 1)];
      if (slot < 0) return slot;
      const Entry& other = entries_[slot];
      if (other.vertices == entry.vertices && other.weights == entry.weights) return slot;
    }
  }

  void grow() {
    slots_.assign(std::max<std::size_t>(64, 2 * slots_.size()), -1);
    for (Index k = 0; k < std::ssize(entries_); ++k) slot_of(entries_[k]) = k;
  }

  std::vector<Entry> entries_;
  std::vector<Index> slots_;  ///< a power of two of them
};

}  // namespace cementite::detail
