#pragma once

// The product of a matrix of rectangular blocks with a vector, fused with what follows it.

#include <cstdint>

#include "cementite/fem/linalg/sparsity.hpp"

namespace cementite::detail {

/// What becomes of a product t = A x:  y = keep y + self x + factor weights (t - b). An array that
/// is null, or whose factor is 0, is left out and not read.
template <class T>
struct Update {
  T* y;
  T keep = 0;
  T self = 0;
  T factor = 1;
  const T* weights = nullptr;
  const T* b = nullptr;

  /// Entry i of y is `shift + scale * t`.
  struct Line {
    T shift, scale, b;
  };

  /// A kernel calls this first, so that these loads run beside those of the product.
  [[nodiscard]] CEMENTITE_INLINE Line line(GlobalIndex i, const T* x) const {
    return {(keep != 0 ? keep * y[i] : T{0}) + (self != 0 ? self * x[i] : T{0}),
            weights != nullptr ? factor * weights[i] : factor, b != nullptr ? b[i] : T{0}};
  }

  CEMENTITE_INLINE void store(GlobalIndex i, const Line& line, T t) const {
    y[i] = line.shift + line.scale * (t - line.b);
  }
};

/// Blocks of height x width, each stored by rows, in multiples of `unit`.
template <class Stored>
struct BlockRows {
  SparsityView pattern;  ///< its block size is not read
  Index n_rows;          ///< of blocks
  GlobalIndex n_blocks;
  int height;
  int width;
  const Stored* values;
  double unit = 1;
  const Index* list = nullptr;            ///< if set, the n_rows rows to take
  const std::uint8_t* skipped = nullptr;  ///< if set, 1 for each row to leave out
};

/// The rows that read ghosts.
struct RimRows {
  DeviceArray<Index> list = {};
  DeviceArray<std::uint8_t> flags = {};  ///< [row]; empty if the list is

  template <class Stored>
  [[nodiscard]] BlockRows<Stored> of(BlockRows<Stored> A) const {
    const auto count = static_cast<Index>(list.size());
    A.n_blocks = A.n_blocks / max(A.n_rows, 1) * count;  // it only sizes the launch
    A.n_rows = count;
    A.list = list.data();
    return A;
  }
};

/// Rows and columns count blocks, and those from `n_owned_columns` on are ghosts.
RimRows find_rim_rows(const IndexMap& columns, const SparsityView& pattern, Index n_rows,
                      Index n_owned_columns);

/// Gives the same bits on every run. x must not be `update.y`.
template <class T, class Stored>
void multiply(const ExecutionSpace& space, const BlockRows<Stored>& A, const T* x,
              const Update<T>& update);

/// The same, and the ghosts of x, of `width` numbers each, travel while the other rows are done.
template <class T, class Stored>
void multiply_overlapped(const IndexMap& columns, int width, const RimRows& rim,
                         const BlockRows<Stored>& A, const DeviceArray<T>& x,
                         const Update<T>& update) {
  const ExecutionSpace& space = columns.context().space();
  BlockRows<Stored> inner = A;
  if (rim.list.size() > 0) inner.skipped = rim.flags.data();
  columns.begin_update(x, width);
  multiply(space, inner, x.data(), update);
  columns.end_update(x, width);
  multiply(space, rim.of(A), x.data(), update);
}

}  // namespace cementite::detail
