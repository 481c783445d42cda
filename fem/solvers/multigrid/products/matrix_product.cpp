// Row-by-row (Gustavson) products of block matrices, with kernels for the common block sizes.

#include "cementite/fem/solvers/multigrid/products/matrix_product.hpp"

#include "cementite/fem/solvers/multigrid/products/collect_graph.hpp"
#include "cementite/fem/solvers/multigrid/products/row_chunks.hpp"

namespace cementite::detail {
namespace {

// The column source for the pattern of left * right.
struct ProductColumns {
  GraphView left, right;

  CEMENTITE_INLINE void operator()(Index row, int lane, int n_lanes, const ColumnSet& take) const {
    for (GlobalIndex a = left.begin(row) + lane; a < left.end(row); a += n_lanes) {
      const Index k = left.columns[a];
      take(right.columns + right.begin(k), right.columns + right.end(k));
    }
  }
};

// Computes one row of a product of H x N blocks and N x W blocks. All three sizes are 0 if they are
// known only at run time.
template <int H, int N, int W>
struct ProductValues {
  GraphView left, right, result;
  const double* left_values;
  const double* right_values;
  double* values;
  int run_time_sizes[3];

  // On a GPU. The left row's entries are taken one after another, and the lanes divide the scalar
  // columns of the matching right row, so no two lanes add to the same value at once.
  CEMENTITE_INLINE void operator()(Index row, const RowLanes& lanes) const {
    const int height = H > 0 ? H : run_time_sizes[0];
    const int inner = N > 0 ? N : run_time_sizes[1];
    const int width = W > 0 ? W : run_time_sizes[2];
    for (GlobalIndex a = left.begin(row); a < left.end(row); ++a) {
      const double* x = left_values + a * height * inner;
      const GlobalIndex first = right.begin(left.columns[a]);
      const int n_items = static_cast<int>(right.end(left.columns[a]) - first) * width;
      for (int item = lanes.lane; item < n_items; item += lanes.size) {
        const GlobalIndex b = first + item / width;
        const double* y = right_values + b * inner * width + item % width;
        double* z = values + result.find(row, right.columns[b]) * height * width + item % width;
        add_block(x, y, z, height, inner, width, 1);
      }
      lanes.barrier();
    }
  }

  // On a CPU. `positions`, [column], is a work array for each column's position in the result row.
  void add_row(Index row, Index* positions) const {
    const int height = H > 0 ? H : run_time_sizes[0];
    const int inner = N > 0 ? N : run_time_sizes[1];
    const int width = W > 0 ? W : run_time_sizes[2];
    const GlobalIndex first = result.begin(row);
    for (GlobalIndex at = first; at < result.end(row); ++at) {
      positions[result.columns[at]] = static_cast<Index>(at - first);
    }
    for (GlobalIndex a = left.begin(row); a < left.end(row); ++a) {
      const GlobalIndex end = right.end(left.columns[a]);
      for (GlobalIndex b = right.begin(left.columns[a]); b < end; ++b) {
        add_block(left_values + a * height * inner, right_values + b * inner * width,
                  values + (first + positions[right.columns[b]]) * height * width, height, inner,
                  width, width);
      }
    }
  }

  // z += x y, for the first `n_columns` columns of y and z, whose row stride is `width`.
  static CEMENTITE_INLINE void add_block(const double* __restrict__ x, const double* __restrict__ y,
                                         double* __restrict__ z, int height, int inner, int width,
                                         int n_columns) {
    for (int r = 0; r < height; ++r) {
      for (int c = 0; c < n_columns; ++c) {
        double sum = z[r * width + c];
        for (int k = 0; k < inner; ++k) sum += x[r * inner + k] * y[k * width + c];
        z[r * width + c] = sum;
      }
    }
  }
};

// Computes the product. Returns false, and does nothing, if the block sizes are not H, N and W.
template <int H, int N, int W>
bool launch(const ExecutionSpace& space, const BlockMatrix& left, const BlockMatrix& right,
            const BlockMatrix& result) {
  if (H > 0 && (left.height != H || left.width != N || right.width != W)) return false;
  const ProductValues<H, N, W> kernel{left.graph.view(),
                                      right.graph.view(),
                                      result.graph.view(),
                                      left.values.data(),
                                      right.values.data(),
                                      result.values.data(),
                                      {left.height, left.width, right.width}};
  const char* label = "Cementite::Amg::product";
#ifdef KOKKOS_ENABLE_CUDA
  for_each_row(space, label, left.graph.n_rows,
               lanes_for(right.graph.mean_length() * right.width, 1), kernel);
#else
  const RowChunks chunks(space, left.graph.n_rows);
  const GlobalIndex n_columns = largest(space, result.graph.columns) + GlobalIndex{1};
  const auto positions = allocate<Index>(space, label, chunks.size() * n_columns);
  for_each(space, label, chunks.size(), [=](GlobalIndex chunk) {
    for (Index row = chunks.begin(chunk); row < chunks.end(chunk); ++row) {
      kernel.add_row(row, positions.data() + chunk * n_columns);
    }
  });
#endif
  return true;
}

}  // namespace

Graph product_graph(const ExecutionSpace& space, const Graph& left, const Graph& right) {
  return collect_graph(space, left.n_rows, ProductColumns{left.view(), right.view()});
}

BlockMatrix product(const ExecutionSpace& space, const BlockMatrix& left, const BlockMatrix& right,
                    const Graph& graph) {
  BlockMatrix result{graph, left.height, right.width};
  result.make_zeros(space);
  (void)(launch<1, 1, 1>(space, left, right, result) ||
         launch<2, 2, 2>(space, left, right, result) ||
         launch<3, 3, 3>(space, left, right, result) ||
         launch<3, 3, 6>(space, left, right, result) ||
         launch<6, 3, 6>(space, left, right, result) ||
         launch<6, 6, 6>(space, left, right, result) ||
         launch<0, 0, 0>(space, left, right, result));
  return result;
}

}  // namespace cementite::detail
