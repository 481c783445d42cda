#pragma once

#include "cementite/fem/linalg/sparsity.hpp"

namespace cementite::detail {

/// Calls `visit(column, place among the values)` for the scalar entries of a row, left to right.
template <class Visit>
CEMENTITE_INLINE void for_each_entry(const SparsityView& pattern, Index row, const Visit& visit) {
  const int b = pattern.block_size;
  const GlobalIndex end = pattern.offset(row / b + 1);
  for (GlobalIndex block = pattern.offset(row / b); block < end; ++block) {
    const Index column = pattern.columns[block] * b;
    const GlobalIndex at = (block * b + row % b) * b;
    for (int c = 0; c < b; ++c) visit(column + c, at + c);
  }
}

}  // namespace cementite::detail
