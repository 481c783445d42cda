// Builds and validates the process grid of a MatrixDistribution.

#include "cementite/parallel/dense/distribution.hpp"

#include "cementite/core/error.hpp"

namespace cementite {
namespace {

using detail::text;

int count_positions(const Communicator& ranks, int rows, int columns) {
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
  std::vector<int> mapping(count_positions(ranks, grid_rows, grid_columns));
  for (int position = 0; position < std::ssize(mapping); ++position) {
    mapping[position] = order == GridOrder::row_major
                            ? position % grid_rows * grid_columns + position / grid_rows
                            : position;
  }
  return block_cyclic(ranks, mapping, grid_rows, grid_columns, row_block, column_block);
}

MatrixDistribution MatrixDistribution::block_cyclic(const Communicator& ranks,
                                                    const std::vector<int>& mapping, int grid_rows,
                                                    int grid_columns, GlobalIndex row_block,
                                                    GlobalIndex column_block) {
  const int n_positions = count_positions(ranks, grid_rows, grid_columns);
  if (std::ssize(mapping) != n_positions) {
    throw InputError(
        text("the mapping has ", mapping.size(), " ranks for ", n_positions, " cells"));
  }
  MatrixDistribution result(ranks);
  result.first_ = {{.count = grid_rows}, {.count = grid_columns}};
  result.positions_.assign(ranks.size(), -1);
  for (int position = 0; position < n_positions; ++position) {
    const int rank = mapping[position];
    if (rank < 0 || rank >= ranks.size()) {
      throw InputError(
          text("the mapping names rank ", rank, ", but the ranks are 0 to ", ranks.size() - 1));
    }
    if (result.positions_[rank] >= 0)
      throw InputError(text("the mapping names rank ", rank, " twice"));
    result.positions_[rank] = position;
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

std::optional<detail::MatrixShare> MatrixDistribution::share(int rank) const {
  if (rank < 0 || rank >= ranks_.size()) {
    throw InputError(text("there is no rank ", rank, " among ", ranks_.size()));
  }
  if (is_mirror()) return first_;
  if (positions_[rank] < 0) return std::nullopt;
  detail::MatrixShare result = first_;
  result.rows.own = positions_[rank] % grid_rows();
  result.columns.own = positions_[rank] / grid_rows();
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
