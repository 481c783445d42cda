#pragma once

// On a CPU a thread has room for an array over all columns, which beats any search or hash table.

#include "cementite/core/device/arrays.hpp"

namespace cementite::detail {

/// One share of the rows for each thread.
class RowShares {
 public:
  RowShares(const ExecutionSpace& space, Index n_rows)
      : n_rows_(n_rows), size_(max(1, min(space.concurrency(), n_rows / 64))) {}

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] Index begin(GlobalIndex share) const {
    return static_cast<Index>(share * n_rows_ / size_);
  }
  [[nodiscard]] Index end(GlobalIndex share) const { return begin(share + 1); }

 private:
  Index n_rows_;
  int size_;
};

}  // namespace cementite::detail
