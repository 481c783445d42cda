#pragma once

#include <cstdint>

#include "cementite/core/kokkos.hpp"

namespace cementite::detail {

/// A stable radix sort of (key, value) pairs on the device. It keeps its buffers between sorts.
class PairSorter {
 public:
  /// Allocates `size` pairs for the caller to fill.
  PairSorter(const ExecutionSpace& space, Index size);

  /// Sorts by keys that are all below `key_limit`. Ask for keys() and values() again afterwards.
  void sort(GlobalIndex key_limit);

  [[nodiscard]] const DeviceArray<std::uint32_t>& keys() const { return keys_; }
  [[nodiscard]] const DeviceArray<Index>& values() const { return values_; }

  /// After a sort: where each of the keys 0, 1, ..., n_keys starts.
  [[nodiscard]] DeviceArray<Index> key_offsets(Index n_keys) const;

 private:
  void sort_bits(int bits);

  ExecutionSpace space_;
  DeviceArray<std::uint32_t> keys_, other_keys_;
  DeviceArray<Index> values_, other_values_;
  DeviceArray<char> workspace_;
};

}  // namespace cementite::detail
