#pragma once

// Numbers the new nodes on edges and faces, so that neighbouring cells share them. This header
// needs no Kokkos.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "cementite/fem/grid/refinement/split_patterns.hpp"

namespace cementite::detail {

/// A hash table, with linear probing, from a point on the boundary of a cell to its node.
class SharedNodes {
 public:
  /// Returns the node at a point of the cell whose nodes are `cell`. If the point has no node yet,
  /// it gets the number `fresh`.
  Index find_or_add(const SplitPoint& point, std::span<const Index> cell, Index fresh) {
    if (2 * entries_.size() >= buckets_.size()) grow();
    const Entry entry = make_entry(point, cell, fresh);
    Index& bucket = bucket_of(entry);
    if (bucket >= 0) return entries_[bucket].node;
    bucket = static_cast<Index>(entries_.size());
    entries_.push_back(entry);
    return fresh;
  }

 private:
  /// The key is the point's vertices in ascending order, with their weights. It is the same in
  /// every cell that has the point.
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

  Index& bucket_of(const Entry& entry) {
    std::uint64_t hash = 0;
    for (int k = 0; k < 4; ++k) {
      hash += static_cast<std::uint64_t>(entry.vertices[k]) << 16U | entry.weights[k];
      hash *= 0x9E3779B97F4A7C15ULL;
      hash ^= hash >> 32U;
    }
    for (;; ++hash) {
      Index& bucket = buckets_[hash & (buckets_.size() - 1)];
      if (bucket < 0) return bucket;
      const Entry& other = entries_[bucket];
      if (other.vertices == entry.vertices && other.weights == entry.weights) return bucket;
    }
  }

  void grow() {
    buckets_.assign(std::max<std::size_t>(64, 2 * buckets_.size()), -1);
    for (Index k = 0; k < std::ssize(entries_); ++k) bucket_of(entries_[k]) = k;
  }

  std::vector<Entry> entries_;
  std::vector<Index> buckets_;  ///< indices into `entries_`, or -1; the size is a power of two
};

}  // namespace cementite::detail
