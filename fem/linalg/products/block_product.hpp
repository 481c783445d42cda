#pragma once

// The sparse matrix-vector product for block CSR with rectangular blocks. The product is fused with
// a vector update, so that a residual or a smoothing step takes one kernel.

#include <cstdint>

#include "cementite/fem/linalg/sparsity.hpp"

namespace cementite::detail {

/// The vector update that is fused with the product t = A x:
///
/// y = keep * y + self * x + factor * weights * (t - b), entry by entry.
///
/// Null `weights` count as 1, and a null `b` as 0. The terms in y and x are not read if their
/// coefficient is 0.
template <class T>
struct Update {
  T* y;
  T keep = 0;
  T self = 0;
  T factor = 1;
  const T* weights = nullptr;
  const T* b = nullptr;

  /// The update of one entry, as an affine function of t: y[i] = shift + scale * (t - b).
  struct Line {
    T shift, scale, b;
  };

  /// Loads the coefficients for entry i. A GPU kernel calls this before it sums the row, so that
  /// these loads overlap with those of the product.
  [[nodiscard]] CEMENTITE_INLINE Line line(GlobalIndex i, const T* x) const {
    return {(keep != 0 ? keep * y[i] : T{0}) + (self != 0 ? self * x[i] : T{0}),
            weights != nullptr ? factor * weights[i] : factor, b != nullptr ? b[i] : T{0}};
  }

  CEMENTITE_INLINE void store(GlobalIndex i, const Line& line, T t) const {
    y[i] = line.shift + line.scale * (t - line.b);
  }
};

/// A view of a block CSR matrix with blocks of `height` x `width`. Each entry of the matrix is
/// `unit` times the stored value.
template <class Stored>
struct BlockRows {
  SparsityView pattern;  ///< its block size is ignored
  Index n_rows;          ///< the number of block rows
  GlobalIndex n_blocks;
  int height;
  int width;
  const Stored* values;  ///< [block][height][width]
  double unit = 1;
  const Index* list = nullptr;            ///< if set, the n_rows block rows to compute
  const std::uint8_t* skipped = nullptr;  ///< if set, [block row]: 1 to skip the row
};

/// The block rows on the partition boundary, which have ghost columns and so must wait for the halo
/// exchange.
struct PartitionBoundaryRows {
  DeviceArray<Index> list = {};
  DeviceArray<std::uint8_t> flags = {};  ///< [block row]: 1 if listed; empty without ghosts

  /// Restricts A to these rows.
  template <class Stored>
  [[nodiscard]] BlockRows<Stored> of(BlockRows<Stored> A) const {
    const auto count = static_cast<Index>(list.size());
    A.n_blocks = A.n_blocks / max(A.n_rows, 1) * count;  // an estimate, to size the launch
    A.n_rows = count;
    A.list = list.data();
    return A;
  }
};

/// Finds the block rows that have a ghost column. `n_rows` and `n_owned_columns` count blocks, and
/// the block columns from `n_owned_columns` on are ghosts.
PartitionBoundaryRows find_partition_boundary_rows(const IndexMap& columns,
                                                   const SparsityView& pattern, Index n_rows,
                                                   Index n_owned_columns);

/// Computes A x and applies `update`, with no halo exchange. The result is bitwise reproducible. x
/// must not alias `update.y`.
template <class T, class Stored>
void multiply(const ExecutionSpace& space, const BlockRows<Stored>& A, const T* x,
              const Update<T>& update);

/// `multiply` with a halo exchange of x, which overlaps with the work on the interior rows. x has
/// `width` values for each entry of the map `columns`.
template <class T, class Stored>
void multiply_overlapped(const IndexMap& columns, int width, const PartitionBoundaryRows& boundary,
                         const BlockRows<Stored>& A, const DeviceArray<T>& x,
                         const Update<T>& update) {
  const ExecutionSpace& space = columns.context().space();
  BlockRows<Stored> interior = A;
  if (boundary.list.size() > 0) interior.skipped = boundary.flags.data();
  columns.begin_update(x, width);
  multiply(space, interior, x.data(), update);
  columns.end_update(x, width);
  multiply(space, boundary.of(A), x.data(), update);
}

}  // namespace cementite::detail
