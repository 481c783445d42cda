#pragma once

// The sparsity pattern of a CSR or block CSR matrix, and its view for kernels.

#include <memory>

#include "cementite/parallel/index_map.hpp"

namespace cementite {

/// A view of a SparsityPattern, for a kernel to capture by value. The view does not keep the
/// pattern alive.
///
/// Entries are stored in square row-major blocks. Scalar CSR is the case of block size 1.
struct SparsityView {
  const Index* narrow_offsets = nullptr;      ///< [block row + 1]; null if the offsets are wide
  const GlobalIndex* wide_offsets = nullptr;  ///< [block row + 1]; null if they are narrow
  const Index* columns = nullptr;  ///< [block]: block columns, ascending in each block row
  int block_size = 1;

  /// The index of the first block of a block row.
  [[nodiscard]] CEMENTITE_INLINE GlobalIndex offset(Index block_row) const {
    return wide_offsets != nullptr ? wide_offsets[block_row] : narrow_offsets[block_row];
  }

  /// Returns the index of the scalar entry (row, column) in the matrix's values, or -1 if the
  /// pattern lacks the entry. Both numbers are local. Takes a binary search of the row.
  [[nodiscard]] CEMENTITE_INLINE GlobalIndex find(Index row, Index column) const {
    const int b = block_size;
    const GlobalIndex end = offset(row / b + 1);
    const GlobalIndex at = detail::lower_bound(columns, offset(row / b), end, column / b);
    if (at == end || columns[at] != column / b) return -1;
    return (at * b + row % b) * b + column % b;
  }
};

/// The positions at which a square matrix stores entries: this part's owned rows, with local column
/// numbers. Row offsets are either 32-bit (narrow) or 64-bit (wide).
///
/// In an unmasked pattern of a dof handler, all rows of a node have the same columns, and those
/// columns cover whole nodes.
struct SparsityPattern {
  std::shared_ptr<const IndexMap> map;  // declared first, to keep Kokkos alive for the arrays
  int block_size = 1;
  DeviceArray<Index> narrow_offsets;      ///< [block row + 1]; empty if the offsets are wide
  DeviceArray<GlobalIndex> wide_offsets;  ///< [block row + 1]; empty if they are narrow
  DeviceArray<Index> columns;             ///< [block]
  bool interfaces = false;                ///< whether it couples cells that share a facet
  bool masked = false;                    ///< whether it omits some dof pairs of a cell
  bool oriented = false;  ///< whether some dofs have arbitrary signs, as those on edges have

  /// The number of blocks in ghost rows, which are allocated past the ends of the arrays so that a
  /// cell can add its whole Ke without testing for ownership. Their values are never read.
  GlobalIndex ghost_row_blocks = 0;

  /// `map` with additional ghosts, if periodic or affine constraints couple to dofs that `map`
  /// lacks. Otherwise null.
  std::shared_ptr<const IndexMap> wider_map = nullptr;

  /// The index map to which the local column numbers refer.
  [[nodiscard]] const std::shared_ptr<const IndexMap>& column_map() const {
    return wider_map ? wider_map : map;
  }

  [[nodiscard]] bool wide() const { return wide_offsets.size() != 0; }
  [[nodiscard]] Index n_block_rows() const { return map->n_owned() / block_size; }

  /// The number of scalar entries in this part's owned rows.
  [[nodiscard]] GlobalIndex nnz() const {
    return static_cast<GlobalIndex>(columns.size()) * block_size * block_size;
  }

  [[nodiscard]] SparsityView view() const {
    return {wide() ? nullptr : narrow_offsets.data(), wide() ? wide_offsets.data() : nullptr,
            columns.data(), block_size};
  }
};

}  // namespace cementite
