#include "cementite/fem/solvers/detail/multigrid/probing.hpp"

#include "cementite/core/detail/noise.hpp"
#include "cementite/core/error.hpp"
#include "cementite/fem/linalg/detail/reduce.hpp"

namespace cementite::detail {
namespace {

// Whether A x is y, to within what rounding explains.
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

Coloring color_columns(const ExecutionSpace& space, const Graph& graph) {
  const GraphView rows = graph.view();
  const auto lengths = allocate<Index>(space, "Cementite::Amg::lengths", graph.n_rows);
  for_each(
      space, "Cementite::Amg::lengths", graph.n_rows,
      KOKKOS_LAMBDA(Index i) { lengths(i) = static_cast<Index>(rows.end(i) - rows.begin(i)); });
  const Index longest = max(largest(space, lengths), 1);
  const Index size = checked_index(GlobalIndex{graph.n_rows} * longest, "neighbours to probe");
  const auto table = allocate<Index>(space, "Cementite::Amg::neighbours", size);
  for_each(
      space, "Cementite::Amg::pad_rows", size, KOKKOS_LAMBDA(Index k) {
        const Index i = k / longest;
        table(k) = k % longest < lengths(i) ? rows.columns[rows.begin(i) + k % longest] : i;
      });
  return color_on_device(space, table, longest, graph.n_rows);
}

BlockMatrix probe(const IndexMap& nodes, int width, const Graph& graph, const Coloring& colors,
                  double rounding, const std::function<void(const double*, double*)>& multiply) {
  const ExecutionSpace& space = nodes.context().space();
  const char* label = "Cementite::Amg::probe";
  const Index n = nodes.n_owned() * width;
  BlockMatrix A{graph, width, width};
  A.make_zeros(space);
  const auto x = allocate<double>(space, label, n);
  const auto y = allocate<double>(space, label, n);
  const GraphView rows = graph.view();
  double* values = A.values.data();
  for (std::size_t color = 0; color + 1 < colors.offsets.size(); ++color) {
    const Index* members = colors.cells.data() + colors.offsets[color];
    const Index count = colors.offsets[color + 1] - colors.offsets[color];
    for (int c = 0; c < width; ++c) {
      Kokkos::deep_copy(space, x, 0.0);
      for_each(
          space, label, count, KOKKOS_LAMBDA(Index k) { x(members[k] * width + c) = 1; });
      multiply(x.data(), y.data());
      for_each_row(
          space, label, count, lanes_for(graph.mean_length(), 1),
          KOKKOS_LAMBDA(Index k, const RowLanes& lanes) {
            const Index j = members[k];
            for (GlobalIndex at = rows.begin(j) + lanes.lane; at < rows.end(j); at += lanes.size) {
              const Index i = rows.columns[at];
              double* block = values + rows.find(i, j) * width * width;
              for (int r = 0; r < width; ++r) block[r * width + c] = y(i * width + r);
            }
          });
    }
  }
  for_each(
      space, label, n, KOKKOS_LAMBDA(Index k) { x(k) = noise(k); });
  multiply(x.data(), y.data());
  if (!matches(nodes, A, x.data(), y.data(), rounding)) {
    throw InputError(
        "multigrid cannot take this operator, which has no entries and couples dofs that share no "
        "cell; assemble a matrix, or use the preconditioner jacobi");
  }
  return A;
}

}  // namespace cementite::detail
