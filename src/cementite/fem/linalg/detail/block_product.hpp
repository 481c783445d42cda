#pragma once

// The product of a matrix of rectangular blocks with a vector, fused with what follows it.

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
};

/// Gives the same bits on every run. x must not be `update.y`.
template <class T, class Stored>
void multiply(const ExecutionSpace& space, const BlockRows<Stored>& A, const T* x,
              const Update<T>& update);

}  // namespace cementite::detail
