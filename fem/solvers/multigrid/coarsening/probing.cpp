// Probes with the sum of the unit vectors of one colour. No row has two columns of that colour, so
// each entry of the product is a single entry of the matrix.

#include "cementite/fem/solvers/multigrid/coarsening/probing.hpp"

#include "cementite/core/detail/noise.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"

namespace cementite::detail {
namespace {

// Whether A x equals y to within rounding error.
bool matches(const IndexMap& nodes, const BlockMatrix& A, const double* x, const double* y,
             double rounding) {
  const GraphView graph = A.graph.view();
  const double* values = A.values.data();
  const int b = A.width;
  const auto differs = KOKKOS_LAMBDA(Index i) {
    double error = 0;
    double size = 0;
    for (int r = 0; r < b; ++r) {
      double sum = 0;
      for (GlobalIndex at = graph.begin(i); at < graph.end(i); ++at) {
        for (int c = 0; c < b; ++c) {
          sum += values[(at * b + r) * b + c] * x[graph.columns[at] * b + c];
          size += abs(values[(at * b + r) * b + c]);
        }
      }
      error += abs(sum - y[i * b + r]);
    }
    return error > 1e4 * rounding * size;
  };
  return first_where(nodes, "Cementite::Amg::check_probes", differs) < 0;
}

}  // namespace

BlockMatrix probe(const IndexMap& nodes, int width, const Graph& graph, const ColumnColors& colors,
                  double rounding, const std::function<void(const double*, double*)>& multiply) {
  const ExecutionSpace& space = nodes.context().space();
  const char* label = "Cementite::Amg::probe";
  const Index n = nodes.n_owned() * width;
  BlockMatrix A{graph, width, width};
  A.make_zeros(space);
  const auto x = allocate<double>(space, label, GlobalIndex{nodes.n_local()} * width);
  const auto y = allocate<double>(space, label, n);
  const GraphView rows = graph.view();
  double* values = A.values.data();
  const Index n_owned = nodes.n_owned();
  const Index* of_node = colors.of_node.data();
  const Index* boundary_rows = colors.boundary_rows.data();
  for (Index color = 0; color + 1 < std::ssize(colors.owned.offsets); ++color) {
    const Index* members = colors.owned.cells.data() + colors.owned.offsets[color];
    const Index count = colors.owned.offsets[color + 1] - colors.owned.offsets[color];
    for (int c = 0; c < width; ++c) {
      fill(space, x, 0.0);
      for_each(
          space, label, count, KOKKOS_LAMBDA(Index k) { x(members[k] * width + c) = 1; });
      nodes.update_ghosts(x, width);
      multiply(x.data(), y.data());
      for_each(
          space, label, static_cast<GlobalIndex>(colors.boundary_rows.size()),
          KOKKOS_LAMBDA(Index k) {
            const Index i = boundary_rows[k];
            for (GlobalIndex at = rows.begin(i); at < rows.end(i); ++at) {
              if (rows.columns[at] < n_owned || of_node[rows.columns[at]] != color) continue;
              for (int r = 0; r < width; ++r)
                values[(at * width + r) * width + c] = y(i * width + r);
            }
          });
      for_each_row(
          space, label, count, lanes_for(graph.mean_length(), 1),
          KOKKOS_LAMBDA(Index k, const RowLanes& lanes) {
            const Index j = members[k];
            for (GlobalIndex at = rows.begin(j) + lanes.lane; at < rows.end(j); at += lanes.size) {
              const Index i = rows.columns[at];
              if (i >= n_owned) continue;
              double* block = values + rows.find(i, j) * width * width;
              for (int r = 0; r < width; ++r) block[r * width + c] = y(i * width + r);
            }
          });
    }
  }
  for_each(
      space, label, n, KOKKOS_LAMBDA(Index k) { x(k) = noise(k); });
  nodes.update_ghosts(x, width);
  multiply(x.data(), y.data());
  if (!matches(nodes, A, x.data(), y.data(), rounding)) {
    throw InputError(
        "multigrid cannot take this operator, which has no entries and couples dofs that share no "
        "cell; assemble a matrix, or use the preconditioner jacobi");
  }
  return A;
}

}  // namespace cementite::detail
