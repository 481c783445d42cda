#pragma once

// Sorting on the device, from which set-up builds numberings, sparsity patterns and incidence
// lists.

#include <cstdint>

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

/// A stable radix sort of (key, value) pairs on the device. It keeps its buffers between sorts.
class PairSorter {
 public:
  /// Allocates `size` pairs for the caller to fill.
  PairSorter(const ExecutionSpace& space, Index size);

  /// Sorts the pairs by key. All keys must be below `key_limit`, which sets the number of radix
  /// passes. The sort swaps buffers, so call keys() and values() again afterwards.
  void sort(GlobalIndex key_limit);

  /// The same sort for keys whose bits above the lowest `bits` are position / `run`, so that pairs
  /// move only within their runs. `bits` is at most 16.
  void sort_runs(GlobalIndex run, int bits);

  [[nodiscard]] const DeviceArray<std::uint32_t>& keys() const { return keys_; }
  [[nodiscard]] const DeviceArray<Index>& values() const { return values_; }

  /// After a sort, the CSR offsets of the keys, of shape [n_keys + 1]: the pairs with key k are at
  /// positions offsets(k) to offsets(k + 1) - 1.
  [[nodiscard]] DeviceArray<Index> key_offsets(Index n_keys) const;

 private:
  void sort_bits(int bits);

  ExecutionSpace space_;
  DeviceArray<std::uint32_t> keys_, other_keys_;
  DeviceArray<Index> values_, other_values_;
  DeviceArray<char> workspace_;
};

}  // namespace cementite::detail
