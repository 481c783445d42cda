#pragma once

// Iteration over one scalar row of a CSR or block CSR pattern, inside a kernel.

#include "cementite/fem/linalg/sparsity.hpp"

namespace cementite::detail {

/// Calls `visit(column, position)` for each stored entry of a scalar row, by ascending column.
/// `position` is the entry's index in the matrix's values.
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
