#pragma once

// Views of matrices whose scalar type is known at run time, and the two operations on them: Product
// and TileUpdate. Erasing the type lets the algorithms be compiled once for all four scalar types.

#include "cementite/parallel/dense/gemm.hpp"

namespace cementite::detail {

enum class ScalarType { real32, real64, complex32, complex64 };

template <class T>
inline constexpr ScalarType scalar_type = std::is_same_v<T, float>    ? ScalarType::real32
                                          : std::is_same_v<T, double> ? ScalarType::real64
                                          : sizeof(T) == 8            ? ScalarType::complex32
                                                                      : ScalarType::complex64;

/// Calls `action` with a zero of the C++ type that `type` stands for.
template <class Action>
void with_type(ScalarType type, const Action& action) {
  if (type == ScalarType::real32) return action(0.0F);
  if (type == ScalarType::real64) return action(0.0);
  if (type == ScalarType::complex32) return action(std::complex<float>());
  action(std::complex<double>());
}

constexpr GlobalIndex bytes_of(ScalarType type) {
  return type == ScalarType::real32 ? 4 : type == ScalarType::complex64 ? 16 : 8;
}

/// The type of alpha and beta, which holds a value of any of the four scalar types exactly.
using Factor = std::complex<double>;

template <class T>
T narrowed(Factor factor) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(factor.real());
  } else {
    return static_cast<T>(factor);
  }
}

/// A rectangle of a matrix: its first row and column, and its size.
struct Tile {
  GlobalIndex row = 0, column = 0;
  GlobalIndex rows = 0, columns = 0;

  [[nodiscard]] GlobalIndex area() const { return rows * columns; }
};

/// A view of a column-major matrix with the leading dimension `ld`.
struct Block {
  char* data = nullptr;
  GlobalIndex rows = 0, columns = 0, ld = 0;
  ScalarType type = ScalarType::real64;
  bool resident = true;  ///< whether the data lies in the memory that the engine computes on

  /// A block without padding, so that ld = rows.
  static Block packed(char* data, const Tile& size, ScalarType type, bool resident = true) {
    return {data, size.rows, size.columns, size.rows, type, resident};
  }

  [[nodiscard]] bool empty() const { return rows == 0 || columns == 0; }
  [[nodiscard]] Tile size() const { return {0, 0, rows, columns}; }

  [[nodiscard]] Block part(const Tile& tile) const {
    const GlobalIndex first = (tile.row + tile.column * ld) * bytes_of(type);
    return {tile.area() > 0 ? data + first : nullptr, tile.rows, tile.columns, ld, type, resident};
  }

  /// Returns the stored entries that make up `tile` of op(block).
  [[nodiscard]] Block part(MatrixOp op, const Tile& tile) const {
    return part(op == MatrixOp::none ? tile : Tile{tile.column, tile.row, tile.columns, tile.rows});
  }

  bool operator==(const Block&) const = default;
};

/// c = alpha op(a) op(b) + beta c
struct Product {
  MatrixOp op_a, op_b;
  Factor alpha;
  Block a, b;
  Factor beta;
  Block c = {};

  /// The k of BLAS.
  [[nodiscard]] GlobalIndex inner_size() const {
    return op_a == MatrixOp::none ? a.columns : a.rows;
  }
  /// Whether the term alpha op(a) op(b) is empty or zero, so that at most a scaling of c remains.
  [[nodiscard]] bool vanishes() const { return c.empty() || inner_size() == 0 || alpha == 0.0; }

  [[nodiscard]] double flops() const {
    const bool real = c.type == ScalarType::real32 || c.type == ScalarType::real64;
    return (real ? 2.0 : 8.0) * static_cast<double>(c.size().area()) *
           static_cast<double>(inner_size());
  }
};

/// The entries of a tile that one rank owns. In the rank's local array they form a rectangle.
struct Piece {
  Tile tile = {};   ///< in global indices
  Tile local = {};  ///< in the rank's local array
  MatrixShare share = {};
};

/// The entrywise update to = from + beta addend, on the entries of `piece` that `fill` selects. It
/// serves to copy, scale, add, pack and unpack tiles. A `from` with no data counts as zero, and
/// with beta = 0 the addend is not read.
struct TileUpdate {
  /// Which operand, if any, holds the whole tile: `from` (source) or `to` (target). The other
  /// operands hold just the piece.
  enum Whole { neither, source, target };

  Block to;
  Block from = {};
  Factor beta = 0;
  Block addend = to;
  Piece piece = {to.size(), to.size()};
  Whole whole = neither;
  FillMode fill = FillMode::full;
};

/// block = beta block
inline TileUpdate scaling(const Block& block, Factor beta) { return {.to = block, .beta = beta}; }

/// The distributed operand of a product: C' in pgemm_ssb, and B' in pgemm_sbs.
struct Submatrix {
  const MatrixDistribution& distribution;
  Tile whole;   ///< the submatrix, in global indices
  Block array;  ///< this rank's local array, whose size the caller does not give

  [[nodiscard]] const Communicator& ranks() const { return distribution.communicator(); }

  /// The piece of `tile` that `rank` owns, which may be empty.
  [[nodiscard]] Piece piece(int rank, const Tile& tile) const {
    const auto share = distribution.share(rank);
    if (!share) return {tile};
    const GlobalIndex row = share->rows.local_size(tile.row);
    const GlobalIndex column = share->columns.local_size(tile.column);
    return {tile,
            {row, column, share->rows.local_size(tile.row + tile.rows) - row,
             share->columns.local_size(tile.column + tile.columns) - column},
            *share};
  }

  [[nodiscard]] Piece own_piece(const Tile& tile) const { return piece(ranks().rank(), tile); }
  [[nodiscard]] Block own_part(const Tile& tile) const { return array.part(own_piece(tile).local); }

  [[nodiscard]] std::size_t bytes(const Tile& tile) const {
    return tile.area() * bytes_of(array.type);
  }
};

}  // namespace cementite::detail
