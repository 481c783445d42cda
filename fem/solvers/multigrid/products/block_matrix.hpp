#pragma once

// The matrices of multigrid's set-up: rectangular, of rectangular blocks, and in double.

#include <memory>
#include <optional>

#include "cementite/core/device/lanes.hpp"
#include "cementite/fem/linalg/products/block_product.hpp"

namespace cementite::detail {

/// The most unknowns that a node may have, and so the most modes.
inline constexpr int max_block = 8;

/// Numbers the nodes of a level. Its arrays hold all of a node's unknowns side by side.
using NodeMap = std::shared_ptr<const IndexMap>;

struct GraphView {
  const GlobalIndex* offsets;
  const Index* columns;

  [[nodiscard]] CEMENTITE_INLINE GlobalIndex begin(Index row) const { return offsets[row]; }
  [[nodiscard]] CEMENTITE_INLINE GlobalIndex end(Index row) const { return offsets[row + 1]; }

  /// The place of an entry in an owned row, or -1. Its steps need no branch, which a CPU would
  /// mispredict.
  [[nodiscard]] CEMENTITE_INLINE GlobalIndex find(Index row, Index column) const {
    GlobalIndex at = begin(row);
    auto length = static_cast<int>(end(row) - at);
    if (length == 0) return -1;
    while (length > 1) {
      const int half = length / 2;
      at += columns[at + half] <= column ? half : 0;
      length -= half;
    }
    return columns[at] == column ? at : -1;
  }
};

/// A pattern. The columns of an owned row ascend. Rows of ghosts may follow the owned ones.
struct Graph {
  Index n_rows = 0;           ///< owned
  GlobalIndex n_entries = 0;  ///< in those
  DeviceArray<GlobalIndex> offsets = {};
  DeviceArray<Index> columns = {};

  [[nodiscard]] GraphView view() const { return {offsets.data(), columns.data()}; }
  [[nodiscard]] double mean_length() const {
    return static_cast<double>(n_entries) / max(n_rows, 1);
  }
};

struct BlockMatrix {
  Graph graph = {};
  int height = 1;
  int width = 1;
  DeviceArray<double> values = {};  ///< [entry][height][width]

  /// Gives it values of its own, which are zeros.
  void make_zeros(const ExecutionSpace& space);

  [[nodiscard]] BlockRows<double> rows() const {
    return {{nullptr, graph.offsets.data(), graph.columns.data()},
            graph.n_rows,
            graph.n_entries,
            height,
            width,
            values.data()};
  }
};

template <class From, class To>
void convert_values(const ExecutionSpace& space, GlobalIndex size, const From* from, To* to) {
  for_each(
      space, "Cementite::Amg::convert", size,
      KOKKOS_LAMBDA(GlobalIndex i) { to[i] = static_cast<To>(from[i]); });
}

/// The owned rows of a transpose, and where their entries stand in the original.
struct Transposition {
  Graph graph;
  DeviceArray<Index> sources;
};

/// Takes the original's ghost rows too, and of its columns the first `n_rows`.
Transposition plan_transpose(const ExecutionSpace& space, const Graph& original, Index n_columns,
                             Index n_rows);

BlockMatrix transpose(const ExecutionSpace& space, const BlockMatrix& original,
                      const Transposition& plan);

/// A matrix as the cycle keeps it: in double, or as a copy in float.
class CycleMatrix {
 public:
  CycleMatrix() = default;

  /// A copy in float holds multiples of `unit`, so that no choice of physical units overflows it.
  CycleMatrix(const ExecutionSpace& space, const BlockMatrix& matrix, bool single, double unit = 1);

  /// The ghosts of x travel meanwhile. A cycle in float needs a copy in float.
  template <class T>
  void multiply(const IndexMap& columns, const DeviceArray<T>& x, const Update<T>& update) const;

 private:
  BlockMatrix matrix_;
  DeviceArray<float> singles_;
  double unit_ = 1;
  bool single_ = false;
  mutable std::optional<RimRows> rim_;  // found by the first product
};

}  // namespace cementite::detail
