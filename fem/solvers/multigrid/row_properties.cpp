// Computes a level's diagonal and smoother weights, and finds its uncoupled (constrained) rows.

#include "cementite/fem/solvers/multigrid/row_properties.hpp"

#include "cementite/core/detail/noise.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"

namespace cementite::detail {
namespace {

RowProperties allocate_rows(const IndexMap& nodes, GlobalIndex width) {
  const ExecutionSpace& space = nodes.context().space();
  return {allocate<double>(space, "Cementite::Amg::diagonal", nodes.n_local() * width),
          allocate<double>(space, "Cementite::Amg::weights", nodes.n_owned() * width),
          allocate_filled<std::uint8_t>(space, "Cementite::Amg::coupled", nodes.n_owned() * width)};
}

double largest_diagonal(const IndexMap& nodes, int width, const RowProperties& rows) {
  const double* diagonal = rows.diagonal.data();
  return max_over(
      nodes, "Cementite::Amg::largest_diagonal", KOKKOS_LAMBDA(Index i) {
        double most = 0;
        for (int r = 0; r < width; ++r) most = max(most, diagonal[GlobalIndex{i} * width + r]);
        return most;
      });
}

}  // namespace

RowProperties measure_rows(const IndexMap& nodes, const BlockMatrix& A) {
  const ExecutionSpace& space = nodes.context().space();
  const int b = A.width;
  const GlobalIndex n = GlobalIndex{nodes.n_owned()} * b;
  RowProperties rows = allocate_rows(nodes, b);
  const GraphView graph = A.graph.view();
  const double* values = A.values.data();
  double* diagonal = rows.diagonal.data();
  const auto scales = allocate<double>(space, "Cementite::Amg::scales", nodes.n_local() * b);
  for_each(
      space, "Cementite::Amg::diagonal", n, KOKKOS_LAMBDA(Index row) {
        const GlobalIndex at = graph.find(row / b, row / b);
        diagonal[row] = at < 0 ? 0 : abs(values[(at * b + row % b) * b + row % b]);
        scales(row) = diagonal[row] > 0 ? 1 / sqrt(diagonal[row]) : 0;
      });
  nodes.update_ghosts(rows.diagonal, b);
  nodes.update_ghosts(scales, b);

  // The l1-Jacobi weights are w_i = 1 / (|a_ii| s_i), where s_i is the absolute row sum of A scaled
  // to a unit diagonal. By Gershgorin's theorem they bound the eigenvalues of W A by 1, however
  // distorted a cell is. The scaling makes s_i independent of units and materials.
  double* weights = rows.weights.data();
  std::uint8_t* coupled = rows.coupled.data();
  for_each_row(
      space, "Cementite::Amg::weights", n, lanes_for(A.graph.mean_length() * b, 8),
      KOKKOS_LAMBDA(Index row, const RowLanes& lanes) {
        const Index i = row / b;
        const int r = row % b;
        double others = 0;
        for (GlobalIndex at = graph.begin(i) + lanes.lane; at < graph.end(i); at += lanes.size) {
          for (int c = 0; c < b; ++c) {
            const Index column = graph.columns[at] * b + c;
            others += column == row ? 0 : abs(values[(at * b + r) * b + c]) * scales(column);
          }
        }
        others = lanes.sum(others) * scales(row);
        if (lanes.lane != 0) return;
        weights[row] = scales(row) * scales(row) / (1 + others);
        coupled[row] = others > 0 ? 1 : 0;
      });
  rows.max_diagonal = largest_diagonal(nodes, b, rows);
  rows.spectral_bound = 1;
  return rows;
}

template <class T>
RowProperties measure_rows(const LinearOperator<T>& K) {
  const IndexMap& map = *K.map();
  const ExecutionSpace& space = map.context().space();
  RowProperties rows = allocate_rows(map, 1);
  const Vector<T> entries = K.diagonal();
  Vector<T> x(K.map());
  Vector<T> y(K.map());
  const T* d = entries.values().data();
  T* in = x.view().data;
  const T* out = y.values().data();
  double* diagonal = rows.diagonal.data();
  double* weights = rows.weights.data();
  std::uint8_t* coupled = rows.coupled.data();
  constexpr double rounding = 4 * std::numeric_limits<T>::epsilon();
  // Row i is coupled if (K x)_i differs from K_ii x_i for a random x. A second trial guards against
  // a chance cancellation.
  for (int trial = 0; trial < 2; ++trial) {
    const GlobalIndex first = trial * map.n_global() + map.first_owned();
    for_each(
        space, "Cementite::Amg::random", map.n_owned(),
        KOKKOS_LAMBDA(Index i) { in[i] = static_cast<T>(noise(first + i)); });
    K.apply(x, y);
    for_each(
        space, "Cementite::Amg::find_coupled", map.n_owned(), KOKKOS_LAMBDA(Index i) {
          diagonal[i] = abs(d[i]);
          weights[i] = diagonal[i] > 0 ? 1 / diagonal[i] : 0;
          if (abs(out[i] - d[i] * in[i]) > rounding * abs(out[i])) coupled[i] = 1;
        });
  }
  map.update_ghosts(rows.diagonal);
  rows.max_diagonal = largest_diagonal(map, 1, rows);
  rows.spectral_bound = infinity;
  return rows;
}

double hash_uncoupled_rows(const IndexMap& nodes, int width, const RowProperties& rows) {
  const std::uint8_t* coupled = rows.coupled.data();
  const GlobalIndex first = nodes.first_owned() * width;
  return sums_over<1>(
      nodes, "Cementite::Amg::hash_uncoupled_rows", KOKKOS_LAMBDA(Index i, double* sums) {
        for (Index row = i * width; row < (i + 1) * width; ++row) {
          if (coupled[row] == 0) sums[0] += 2 + noise(first + row);
        }
      })[0];
}

NodeModes restrict_modes(const IndexMap& nodes, int width, const NodeModes& modes,
                         const RowProperties& rows) {
  const ExecutionSpace& space = nodes.context().space();
  const int m = modes.count;
  const GlobalIndex size = GlobalIndex{width} * m;
  const auto values = allocate<double>(space, "Cementite::Amg::modes", nodes.n_local() * size);
  const double* from = modes.values.data();
  const std::uint8_t* coupled = rows.coupled.data();
  for_each(
      space, "Cementite::Amg::restrict_modes", nodes.n_owned() * size,
      KOKKOS_LAMBDA(GlobalIndex k) { values(k) = coupled[k / m] != 0 ? from[k] : 0; });
  nodes.update_ghosts(values, width * m);
  return {values, m, modes.constants};
}

template RowProperties measure_rows(const LinearOperator<float>&);
template RowProperties measure_rows(const LinearOperator<double>&);

}  // namespace cementite::detail
