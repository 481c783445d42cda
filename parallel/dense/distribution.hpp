#pragma once

// Where the entries of a dense matrix lie. This header needs neither MPI nor Kokkos.

#include <optional>
#include <vector>

#include "cementite/parallel/communicator.hpp"

namespace cementite {

/// How ranks are dealt to the cells of a grid.
enum class GridOrder { row_major, column_major };

/// One direction of a distribution as one rank sees it: blocks of indices are dealt to `count`
/// places in turn, and the rank has those of the place `own`.
struct BlockCycle {
  GlobalIndex block = 1;
  GlobalIndex count = 1;
  GlobalIndex own = 0;

  [[nodiscard]] constexpr GlobalIndex global(GlobalIndex local) const {
    return (local / block * count + own) * block + local % block;
  }

  /// How many of the first `size` global indices the rank has.
  [[nodiscard]] constexpr GlobalIndex local_size(GlobalIndex size) const {
    const GlobalIndex blocks = size / block;
    const GlobalIndex last = blocks % count;
    return blocks / count * block + (own < last ? block : own == last ? size % block : 0);
  }
};

/// A rank's share of a matrix.
struct MatrixShare {
  BlockCycle rows, columns;
};

class MatrixDistribution {
 public:
  /// Each rank holds the whole matrix.
  static MatrixDistribution mirror(const Communicator& ranks);

  /// As in ScaLAPACK, with the first block in cell (0, 0). Ranks beyond the grid hold nothing.
  static MatrixDistribution block_cyclic(const Communicator& ranks, GridOrder order, int grid_rows,
                                         int grid_columns, GlobalIndex row_block,
                                         GlobalIndex column_block);

  /// The same, where cell (r, c) is the rank mapping[c * grid_rows + r].
  static MatrixDistribution block_cyclic(const Communicator& ranks, const std::vector<int>& mapping,
                                         int grid_rows, int grid_columns, GlobalIndex row_block,
                                         GlobalIndex column_block);

  [[nodiscard]] const Communicator& communicator() const { return ranks_; }
  [[nodiscard]] bool is_mirror() const { return cells_.empty(); }

  /// All 1 for a mirror.
  [[nodiscard]] int grid_rows() const { return static_cast<int>(first_.rows.count); }
  [[nodiscard]] int grid_columns() const { return static_cast<int>(first_.columns.count); }
  [[nodiscard]] GlobalIndex row_block() const { return first_.rows.block; }
  [[nodiscard]] GlobalIndex column_block() const { return first_.columns.block; }

  /// An error for a mirror.
  void set_blocks(GlobalIndex row_block, GlobalIndex column_block);

  /// Nothing for a rank beyond the grid.
  [[nodiscard]] std::optional<MatrixShare> share(int rank) const;

  /// The size of this rank's array, for a global matrix with that many rows or columns.
  [[nodiscard]] GlobalIndex local_rows(GlobalIndex rows) const;
  [[nodiscard]] GlobalIndex local_columns(GlobalIndex columns) const;

 private:
  explicit MatrixDistribution(Communicator ranks) : ranks_(std::move(ranks)) {}

  Communicator ranks_;
  MatrixShare first_;       // that of cell (0, 0)
  std::vector<int> cells_;  // [rank]: c * grid_rows + r, or -1
};

}  // namespace cementite
