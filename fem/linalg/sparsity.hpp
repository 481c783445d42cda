#pragma once

#include <memory>

#include "cementite/parallel/index_map.hpp"

namespace cementite {

/// A pattern for a kernel: copy it in by value. It does not keep the pattern alive.
///
/// Entries come in square blocks, each stored by rows. Plain CSR is the case of blocks of one.
struct SparsityView {
  const Index* narrow_offsets = nullptr;  ///< one of the two is set
  const GlobalIndex* wide_offsets = nullptr;
  const Index* columns = nullptr;  ///< of blocks, ascending in each block row
  int block_size = 1;

  /// The number of blocks before a block row.
  [[nodiscard]] CEMENTITE_INLINE GlobalIndex offset(Index block_row) const {
    return wide_offsets != nullptr ? wide_offsets[block_row] : narrow_offsets[block_row];
  }

  /// Where entry (row, column) stands among the values, or -1 if the pattern lacks it.
  [[nodiscard]] CEMENTITE_INLINE GlobalIndex find(Index row, Index column) const {
    const int b = block_size;
    const GlobalIndex end = offset(row / b + 1);
    const GlobalIndex at = detail::lower_bound(columns, offset(row / b), end, column / b);
    if (at == end || columns[at] != column / b) return -1;
    return (at * b + row % b) * b + column % b;
  }
};

/// Which entries of a square matrix are stored: the owned rows, with local column numbers. Unless
/// it is masked, all rows of a node have the same columns, which hold whole nodes.
struct SparsityPattern {
  std::shared_ptr<const IndexMap> map;  // first: it keeps Kokkos alive for the arrays
  int block_size = 1;
  DeviceArray<Index> narrow_offsets;      ///< [block row + 1]; empty if the offsets are wide
  DeviceArray<GlobalIndex> wide_offsets;  ///< [block row + 1]; empty if they are narrow
  DeviceArray<Index> columns;             ///< [block]
  bool interfaces = false;                ///< whether it couples cells that share a facet
  bool masked = false;                    ///< whether it leaves out pairs of dofs that share a cell

  /// Rows for the ghosts lie behind the ends of the arrays, so that a cell can add all of its Ke.
  /// Nothing reads them.
  GlobalIndex spare_blocks = 0;

  /// `map` with more ghosts, if periodic or affine constraints couple to parts further off.
  std::shared_ptr<const IndexMap> wider_map = nullptr;

  /// What the columns count in.
  [[nodiscard]] const std::shared_ptr<const IndexMap>& column_map() const {
    return wider_map ? wider_map : map;
  }

  [[nodiscard]] bool wide() const { return wide_offsets.size() != 0; }
  [[nodiscard]] Index n_block_rows() const { return map->n_owned() / block_size; }

  /// The number of scalar entries of this part.
  [[nodiscard]] GlobalIndex nnz() const {
    return static_cast<GlobalIndex>(columns.size()) * block_size * block_size;
  }

  [[nodiscard]] SparsityView view() const {
    return {wide() ? nullptr : narrow_offsets.data(), wide() ? wide_offsets.data() : nullptr,
            columns.data(), block_size};
  }
};

}  // namespace cementite
