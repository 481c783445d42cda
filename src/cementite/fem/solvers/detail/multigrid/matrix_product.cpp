#include "cementite/fem/solvers/detail/multigrid/matrix_product.hpp"

#include "cementite/fem/solvers/detail/multigrid/collect_graph.hpp"

namespace cementite::detail {
namespace {

struct ProductColumns {
  GraphView left, right;

  CEMENTITE_INLINE void operator()(Index row, int lane, int n_lanes, const ColumnSet& take) const {
    for (GlobalIndex a = left.begin(row) + lane; a < left.end(row); a += n_lanes) {
      const GlobalIndex end = right.end(left.columns[a]);
      for (GlobalIndex b = right.begin(left.columns[a]); b < end; ++b) take(right.columns[b]);
    }
  }
};

// Blocks of H x N times blocks of N x W; all are 0 if they are known only at run time.
template <int H, int N, int W>
struct ProductValues {
  GraphView left, right, result;
  const double* left_values;
  const double* right_values;
  double* values;
  int run_time_sizes[3];

  // The left row's entries take turns, and the lanes share the row that each one scales.
  CEMENTITE_INLINE void operator()(Index row, const RowLanes& lanes) const {
    const int height = H > 0 ? H : run_time_sizes[0];
    const int inner = N > 0 ? N : run_time_sizes[1];
    const int width = W > 0 ? W : run_time_sizes[2];
    const int pieces = on_gpu ? width : 1;  // of a block: on a GPU a lane takes one column
    for (GlobalIndex a = left.begin(row); a < left.end(row); ++a) {
      const double* x = left_values + a * height * inner;
      const GlobalIndex first = right.begin(left.columns[a]);
      const int n_items = static_cast<int>(right.end(left.columns[a]) - first) * pieces;
      for (int item = lanes.lane; item < n_items; item += lanes.size) {
        const GlobalIndex b = first + item / pieces;
        const double* y = right_values + b * inner * width + item % pieces;
        double* z = values + result.find(row, right.columns[b]) * height * width + item % pieces;
        add_block(x, y, z, height, inner, width, width / pieces);
      }
      lanes.barrier();
    }
  }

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

template <int H, int N, int W>
bool launch(const ExecutionSpace& space, const BlockMatrix& left, const BlockMatrix& right,
            const BlockMatrix& result) {
  if (H > 0 && (left.height != H || left.width != N || right.width != W)) return false;
  const ProductValues<H, N, W> kernel{
      left.graph.view(),   right.graph.view(),   result.graph.view(),
      left.values.data(),  right.values.data(),  result.values.data(),
      {left.height, left.width, right.width}};
  for_each_row(space, "Cementite::Amg::product", left.graph.n_rows,
               lanes_for(right.graph.mean_length() * right.width, 1), kernel);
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
  (void)(launch<1, 1, 1>(space, left, right, result) || launch<3, 3, 3>(space, left, right, result) ||
         launch<3, 3, 6>(space, left, right, result) || launch<6, 3, 6>(space, left, right, result) ||
         launch<6, 6, 6>(space, left, right, result) || launch<0, 0, 0>(space, left, right, result));
  return result;
}

}  // namespace cementite::detail
