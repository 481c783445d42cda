#include "cementite/parallel/dense/distribution.hpp"

#include "cementite/core/error.hpp"

namespace cementite {
namespace {

using detail::text;

int count_cells(const Communicator& ranks, int rows, int columns) {
  if (rows < 1 || columns < 1 || GlobalIndex{rows} * columns > ranks.size()) {
    throw InputError(text("a grid of ", rows, " x ", columns, " does not suit ", ranks.size(),
                          " ranks; it needs at least one cell, and at most one for each rank"));
  }
  return rows * columns;
}

}  // namespace

MatrixDistribution MatrixDistribution::mirror(const Communicator& ranks) {
  return MatrixDistribution(ranks);
}

MatrixDistribution MatrixDistribution::block_cyclic(const Communicator& ranks, GridOrder order,
                                                    int grid_rows, int grid_columns,
                                                    GlobalIndex row_block,
                                                    GlobalIndex column_block) {
  std::vector<int> mapping(count_cells(ranks, grid_rows, grid_columns));
  for (int cell = 0; cell < std::ssize(mapping); ++cell) {
    mapping[cell] =
        order == GridOrder::row_major ? cell % grid_rows * grid_columns + cell / grid_rows : cell;
  }
  return block_cyclic(ranks, mapping, grid_rows, grid_columns, row_block, column_block);
}

MatrixDistribution MatrixDistribution::block_cyclic(const Communicator& ranks,
                                                    const std::vector<int>& mapping, int grid_rows,
                                                    int grid_columns, GlobalIndex row_block,
                                                    GlobalIndex column_block) {
  const int n_cells = count_cells(ranks, grid_rows, grid_columns);
  if (std::ssize(mapping) != n_cells) {
    throw InputError(text("the mapping has ", mapping.size(), " ranks for ", n_cells, " cells"));
  }
  MatrixDistribution result(ranks);
  result.first_ = {{.count = grid_rows}, {.count = grid_columns}};
  result.cells_.assign(ranks.size(), -1);
  for (int cell = 0; cell < n_cells; ++cell) {
    const int rank = mapping[cell];
    if (rank < 0 || rank >= ranks.size()) {
      throw InputError(
          text("the mapping names rank ", rank, ", but the ranks are 0 to ", ranks.size() - 1));
    }
    if (result.cells_[rank] >= 0) throw InputError(text("the mapping names rank ", rank, " twice"));
    result.cells_[rank] = cell;
  }
  result.set_blocks(row_block, column_block);
  return result;
}

void MatrixDistribution::set_blocks(GlobalIndex row_block, GlobalIndex column_block) {
  if (is_mirror()) throw InputError("a mirror has no blocks; make a block-cyclic distribution");
  if (row_block < 1 || column_block < 1) {
    throw InputError(text("blocks of ", row_block, " x ", column_block, " hold nothing"));
  }
  first_.rows.block = row_block;
  first_.columns.block = column_block;
}

std::optional<MatrixShare> MatrixDistribution::share(int rank) const {
  if (rank < 0 || rank >= ranks_.size()) {
    throw InputError(text("there is no rank ", rank, " among ", ranks_.size()));
  }
  if (is_mirror()) return first_;
  if (cells_[rank] < 0) return std::nullopt;
  MatrixShare result = first_;
  result.rows.own = cells_[rank] % grid_rows();
  result.columns.own = cells_[rank] / grid_rows();
  return result;
}

GlobalIndex MatrixDistribution::local_rows(GlobalIndex rows) const {
  const auto own = share(ranks_.rank());
  return own ? own->rows.local_size(rows) : 0;
}

GlobalIndex MatrixDistribution::local_columns(GlobalIndex columns) const {
  const auto own = share(ranks_.rank());
  return own ? own->columns.local_size(columns) : 0;
}

}  // namespace cementite
