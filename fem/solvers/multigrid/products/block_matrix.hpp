#pragma once

// The block CSR matrices of the multigrid set-up, in double. A matrix and its blocks may both be
// rectangular.

#include <memory>
#include <optional>

#include "cementite/core/device/lanes.hpp"
#include "cementite/fem/linalg/products/block_product.hpp"

namespace cementite::detail {

/// The largest number of unknowns per node. Each mode is an unknown of a coarse node, so this also
/// limits the number of modes.
inline constexpr int max_block = 8;

/// The index map of a level's nodes. Arrays over it are laid out as [node][unknown].
using NodeMap = std::shared_ptr<const IndexMap>;

/// A Graph as kernels see it.
struct GraphView {
  const GlobalIndex* offsets;
  const Index* columns;

  [[nodiscard]] CEMENTITE_INLINE GlobalIndex begin(Index row) const { return offsets[row]; }
  [[nodiscard]] CEMENTITE_INLINE GlobalIndex end(Index row) const { return offsets[row + 1]; }

  /// The offset of an entry of an owned row, or -1 if there is none. The binary search is
  /// branchless, since a CPU would mispredict its branches.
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

  /// As `find`, for a ghost row, whose columns are in no order.
  [[nodiscard]] CEMENTITE_INLINE GlobalIndex scan(Index row, Index column) const {
    for (GlobalIndex at = begin(row); at < end(row); ++at) {
      if (columns[at] == column) return at;
    }
    return -1;
  }
};

/// A sparsity pattern in CSR form. The columns of an owned row ascend. Ghost rows may follow the
/// owned ones.
struct Graph {
  Index n_rows = 0;                       ///< the number of owned rows
  GlobalIndex n_entries = 0;              ///< the number of entries in the owned rows
  DeviceArray<GlobalIndex> offsets = {};  ///< [row + 1]
  DeviceArray<Index> columns = {};        ///< [entry]

  [[nodiscard]] GraphView view() const { return {offsets.data(), columns.data()}; }
  [[nodiscard]] double mean_length() const {
    return static_cast<double>(n_entries) / max(n_rows, 1);
  }
};

/// A sparse matrix whose entries are dense blocks of height x width. Copies share their arrays.
struct BlockMatrix {
  Graph graph = {};
  int height = 1;
  int width = 1;
  DeviceArray<double> values = {};  ///< [entry][height][width]

  /// Allocates new values for all entries, ghost rows included, and sets them to zero.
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
struct ConvertValues {
  const From* from;
  To* to;

  KOKKOS_FUNCTION void operator()(GlobalIndex i) const { to[i] = static_cast<To>(from[i]); }
};

template <class From, class To>
void convert_values(const ExecutionSpace& space, GlobalIndex size, const From* from, To* to) {
  for_each(space, "Cementite::Amg::convert", size, ConvertValues<From, To>{from, to});
}

/// The symbolic phase of a transpose.
struct Transposition {
  Graph graph;                 ///< the owned rows of the transpose
  DeviceArray<Index> sources;  ///< [entry of the transpose]: the entry of the original
};

/// Plans the first `n_rows` rows of the transpose of a pattern with `n_columns` columns. The
/// entries in the original's ghost rows are included.
Transposition plan_transpose(const ExecutionSpace& space, const Graph& original, Index n_columns,
                             Index n_rows);

BlockMatrix transpose(const ExecutionSpace& space, const BlockMatrix& original,
                      const Transposition& plan);

/// A matrix as the cycle stores it: the set-up's values in double, or a copy in float.
class CycleMatrix {
 public:
  CycleMatrix() = default;

  /// With `single`, stores the values in float, divided by `unit` so that no choice of physical
  /// units makes them overflow.
  CycleMatrix(const ExecutionSpace& space, const BlockMatrix& matrix, bool single, double unit = 1);

  /// Computes A x and stores it as `update` prescribes, overlapped with the halo exchange of x. If
  /// T is float, the matrix must have been made with `single`.
  template <class T>
  void multiply(const IndexMap& columns, const DeviceArray<T>& x, const Update<T>& update) const;

 private:
  BlockMatrix matrix_;
  DeviceArray<float> singles_;
  double unit_ = 1;
  bool single_ = false;
  mutable std::optional<PartitionBoundaryRows> boundary_rows_;  // found by the first product
};

}  // namespace cementite::detail
