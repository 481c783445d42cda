#pragma once

// collect_graph on a CPU. Each thread removes repeats with a marker array, which stores for each
// column the last row that held it.

#include <algorithm>
#include <utility>
#include <vector>

#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"
#include "cementite/fem/solvers/multigrid/products/row_chunks.hpp"

namespace cementite::detail {

/// The distinct columns of the row that a thread is collecting.
class ColumnSet {
 public:
  void operator()(Index column) const { (*this)(&column, &column + 1); }

  void operator()(const Index* first, const Index* last) const {
    GlobalIndex size = size_;
    for (const Index row = row_; first != last; ++first) {
      const Index column = *first;
      if (column >= capacity_) grow(column);
      members_[size] = column;  // branchless: a repeat is overwritten by the next column
      size += marks_[column] != row ? 1 : 0;
      marks_[column] = row;
    }
    size_ = size;
  }

  /// Appends the row's sorted columns to `columns`, starts the next row, and returns their number.
  GlobalIndex finish_row(std::vector<Index>& columns) {
    std::sort(members_.begin(), members_.begin() + size_);
    columns.insert(columns.end(), members_.begin(), members_.begin() + size_);
    ++row_;
    return std::exchange(size_, 0);
  }

 private:
  [[gnu::noinline]] void grow(GlobalIndex column) const {
    capacity_ = column + column / 2 + 1;
    marks_.resize(capacity_, -1);
    members_.resize(capacity_ + 1);
  }

  mutable std::vector<Index> marks_, members_;
  mutable GlobalIndex capacity_ = 0;
  mutable GlobalIndex size_ = 0;
  Index row_ = 0;
};

template <class Source>
Graph collect_graph(const ExecutionSpace& space, Index n_rows, const Source& source) {
  const char* label = "Cementite::Amg::collect_columns";
  Graph graph{n_rows, 0, allocate_filled<GlobalIndex>(space, label, n_rows + 1)};
  const RowChunks chunks(space, n_rows);
  std::vector<std::vector<Index>> found(chunks.size());
  for_each(space, label, chunks.size(), [&](GlobalIndex chunk) {
    ColumnSet set;
    for (Index row = chunks.begin(chunk); row < chunks.end(chunk); ++row) {
      source(row, 0, 1, set);
      graph.offsets(row) = set.finish_row(found[chunk]);
    }
  });
  graph.n_entries = exclusive_scan(space, graph.offsets);
  graph.columns = allocate<Index>(space, label, graph.n_entries);
  for_each(space, label, chunks.size(), [&](GlobalIndex chunk) {
    std::ranges::copy(found[chunk], graph.columns.data() + graph.offsets(chunks.begin(chunk)));
  });
  space.fence();  // `found` is destroyed on return
  return graph;
}

}  // namespace cementite::detail
