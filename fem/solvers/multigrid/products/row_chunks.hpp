#pragma once

// Divides rows among CPU threads. A thread can then keep one dense work array over all columns,
// which is faster than a search or a hash table.

#include "cementite/core/device/arrays.hpp"

namespace cementite::detail {

/// Contiguous chunks of rows, at most one for each thread.
class RowChunks {
 public:
  RowChunks(const ExecutionSpace& space, Index n_rows)
      : n_rows_(n_rows), size_(max(1, min(space.concurrency(), n_rows / 64))) {}

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] Index begin(GlobalIndex chunk) const {
    return static_cast<Index>(chunk * n_rows_ / size_);
  }
  [[nodiscard]] Index end(GlobalIndex chunk) const { return begin(chunk + 1); }

 private:
  Index n_rows_;
  int size_;
};

}  // namespace cementite::detail
