#pragma once

// Describes how a dense matrix is distributed over ranks: replicated, or two-dimensional
// block-cyclic as in ScaLAPACK. This header needs neither MPI nor Kokkos.

#include <optional>
#include <vector>

#include "cementite/parallel/communicator.hpp"

namespace cementite {

/// The order in which ranks 0, 1, ... fill the positions of the process grid.
enum class GridOrder { row_major, column_major };

namespace detail {

/// The block-cyclic distribution of the rows, or of the columns, as one rank sees it. Global index
/// i belongs to the process coordinate (i / block) mod count.
struct BlockCycle {
  GlobalIndex block = 1;  ///< the block size
  GlobalIndex count = 1;  ///< the extent of the process grid in this direction
  GlobalIndex own = 0;    ///< the rank's coordinate in this direction

  /// Converts a local index to a global one, like ScaLAPACK's INDXL2G.
  [[nodiscard]] constexpr GlobalIndex global(GlobalIndex local) const {
    return (local / block * count + own) * block + local % block;
  }

  /// Counts the rank's indices among the first `size` global ones, like ScaLAPACK's NUMROC.
  [[nodiscard]] constexpr GlobalIndex local_size(GlobalIndex size) const {
    const GlobalIndex blocks = size / block;
    const GlobalIndex last = blocks % count;
    return blocks / count * block + (own < last ? block : own == last ? size % block : 0);
  }
};

/// The rows and columns of a matrix that one rank holds.
struct MatrixShare {
  BlockCycle rows, columns;
};

}  // namespace detail

/// Assigns the entries of a matrix to the ranks of a communicator, whatever the matrix's size.
class MatrixDistribution {
 public:
  /// Each rank holds the whole matrix.
  static MatrixDistribution mirror(const Communicator& ranks);

  /// Distributes blocks of `row_block` x `column_block` entries cyclically over a process grid,
  /// with the first block at position (0, 0). Ranks outside the grid hold nothing. Throws an
  /// InputError if the grid is empty or has more positions than there are ranks, or if a block size
  /// is below 1.
  static MatrixDistribution block_cyclic(const Communicator& ranks, GridOrder order, int grid_rows,
                                         int grid_columns, GlobalIndex row_block,
                                         GlobalIndex column_block);

  /// As above, but position (r, c) of the process grid is the rank mapping[c * grid_rows + r]. Also
  /// throws an InputError unless the mapping names a different, existing rank for each position.
  static MatrixDistribution block_cyclic(const Communicator& ranks, const std::vector<int>& mapping,
                                         int grid_rows, int grid_columns, GlobalIndex row_block,
                                         GlobalIndex column_block);

  [[nodiscard]] const Communicator& communicator() const { return ranks_; }
  [[nodiscard]] bool is_mirror() const { return positions_.empty(); }

  /// The size of the process grid and of a block. All four are 1 for a mirror.
  [[nodiscard]] int grid_rows() const { return static_cast<int>(first_.rows.count); }
  [[nodiscard]] int grid_columns() const { return static_cast<int>(first_.columns.count); }
  [[nodiscard]] GlobalIndex row_block() const { return first_.rows.block; }
  [[nodiscard]] GlobalIndex column_block() const { return first_.columns.block; }

  /// Changes the block size. Throws an InputError for a mirror, or for a size below 1.
  void set_blocks(GlobalIndex row_block, GlobalIndex column_block);

  /// For the library's own use: what `rank` holds, or nullopt if it lies outside the process grid.
  /// Throws an InputError if there is no such rank.
  [[nodiscard]] std::optional<detail::MatrixShare> share(int rank) const;

  /// The size of this rank's local array, for a global matrix with that many rows or columns.
  [[nodiscard]] GlobalIndex local_rows(GlobalIndex rows) const;
  [[nodiscard]] GlobalIndex local_columns(GlobalIndex columns) const;

 private:
  explicit MatrixDistribution(Communicator ranks) : ranks_(std::move(ranks)) {}

  Communicator ranks_;
  detail::MatrixShare first_;   // the share of position (0, 0)
  std::vector<int> positions_;  // [rank]: c * grid_rows + r, or -1; empty for a mirror
};

}  // namespace cementite
