// Splits the convection off a level's matrix, and upwinds it.

#include "cementite/fem/solvers/multigrid/convection.hpp"

#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/multigrid/coarsening/ghosts.hpp"

namespace cementite::detail {
namespace {

// Returns the mean diagonal entry of a square block.
struct MeanDiagonals {
  const double* values;
  int width;

  CEMENTITE_INLINE double operator()(GlobalIndex entry) const {
    double trace = 0;
    for (int r = 0; r < width; ++r) trace += values[(entry * width + r) * width + r];
    return trace / width;
  }
};

// [local node]: the convection in the node's row relative to its diagonal, which is u h / 2 nu for
// linear elements in 1D.
DeviceArray<double> peclet_numbers(const IndexMap& nodes, const BlockMatrix& A,
                                   const BlockMatrix& convection) {
  const ExecutionSpace& space = nodes.context().space();
  auto numbers = allocate<double>(space, "Cementite::Amg::peclet", nodes.n_local());
  const GraphView graph = A.graph.view();
  const MeanDiagonals mean{A.values.data(), A.width};
  const double* skew = convection.values.data();
  for_each_row(
      space, "Cementite::Amg::peclet", nodes.n_owned(), lanes_for(A.graph.mean_length()),
      KOKKOS_LAMBDA(Index i, const RowLanes& lanes) {
        double sum = 0;
        for (GlobalIndex at = graph.begin(i) + lanes.lane; at < graph.end(i); at += lanes.size) {
          sum += abs(skew[at]);
        }
        sum = lanes.sum(sum);
        if (lanes.lane != 0) return;
        const GlobalIndex own = graph.find(i, i);
        numbers(i) = sum > 0 && own >= 0 ? sum / max(mean(own), 1e-6 * sum) : 0;
      });
  nodes.update_ghosts(numbers);
  return numbers;
}

}  // namespace

bool has_convection(const IndexMap& nodes, const BlockMatrix& A) {
  const GraphView graph = A.graph.view();
  const MeanDiagonals mean{A.values.data(), A.width};
  const Index n = nodes.n_owned();
  const Index stride = 1 + n / 2000;
  const auto is_skew = KOKKOS_LAMBDA(Index sample) {
    const GlobalIndex row = GlobalIndex{sample} * stride;
    if (row >= n) return false;
    const auto i = static_cast<Index>(row);
    double skew = 0;
    double size = 0;
    for (GlobalIndex at = graph.begin(i); at < graph.end(i); ++at) {
      const Index j = graph.columns[at];
      const GlobalIndex mirror = j < n ? graph.find(j, i) : -1;
      size += abs(mean(at));
      if (mirror >= 0) skew += abs(mean(at) - mean(mirror));
    }
    return skew > 1e-5 * size;  // above the rounding of float
  };
  return first_where(nodes, "Cementite::Amg::has_convection", is_skew) >= 0;
}

BlockMatrix convection_of(const NodeMap& nodes, const BlockMatrix& A) {
  const ExecutionSpace& space = nodes->context().space();
  const char* label = "Cementite::Amg::convection";
  const Index n = A.graph.n_rows;
  const GlobalIndex n_entries = A.graph.n_entries;
  Graph with_ghosts{n, n_entries, subarray(A.graph.offsets, 0, n + 1),
                    subarray(A.graph.columns, 0, n_entries)};
  NodeMap columns = nodes;
  const NodeMap entries = add_ghost_rows(nodes, with_ghosts, columns, {});
  const auto means =
      allocate<double>(space, label, static_cast<GlobalIndex>(with_ghosts.columns.size()));
  const MeanDiagonals mean{A.values.data(), A.width};
  for_each(
      space, label, n_entries, KOKKOS_LAMBDA(GlobalIndex at) { means(at) = mean(at); });
  entries->update_ghosts(means);

  const auto skew = allocate<double>(space, label, n_entries);
  const GraphView own = A.graph.view();
  const GraphView all = with_ghosts.view();
  for_each_row(
      space, label, n, lanes_for(A.graph.mean_length()),
      KOKKOS_LAMBDA(Index i, const RowLanes& lanes) {
        for (GlobalIndex at = own.begin(i) + lanes.lane; at < own.end(i); at += lanes.size) {
          const Index j = own.columns[at];
          const GlobalIndex mirror = j < n ? own.find(j, i) : all.scan(j, i);
          skew(at) = (means(at) - (mirror < 0 ? 0 : means(mirror))) / 2;
        }
      });
  return {A.graph, 1, 1, skew};
}

BlockMatrix without_convection(const ExecutionSpace& space, const BlockMatrix& A,
                               const BlockMatrix& convection) {
  const auto values = clone(space, A.values);
  const double* skew = convection.values.data();
  const int b = A.width;
  for_each(
      space, "Cementite::Amg::without_convection", A.graph.n_entries * b,
      KOKKOS_LAMBDA(GlobalIndex row) { values(row * b + row % b) -= skew[row / b]; });
  return {A.graph, b, b, values};
}

bool add_upwinding(const IndexMap& nodes, BlockMatrix& A, const BlockMatrix& convection,
                   const NodeModes& modes, double stable_peclet) {
  const ExecutionSpace& space = nodes.context().space();
  const char* label = "Cementite::Amg::upwinding";
  const DeviceArray<double> peclet = peclet_numbers(nodes, A, convection);
  const auto peclet_of = KOKKOS_LAMBDA(Index i) { return peclet(i); };
  const double highest = max_over(nodes, label, peclet_of);
  if (highest <= stable_peclet) return false;

  const int b = A.width;
  const auto constants = allocate<double>(space, label, GlobalIndex{nodes.n_local()} * b);
  const double* of_modes = modes.values.data();
  for_each(
      space, label, GlobalIndex{nodes.n_owned()} * b,
      KOKKOS_LAMBDA(GlobalIndex row) { constants(row) = of_modes[row * b + row % b]; });
  nodes.update_ghosts(constants, b);

  A.values = clone(space, A.values);
  double* values = A.values.data();
  const double* skew = convection.values.data();
  const GraphView graph = A.graph.view();
  for_each(
      space, label, GlobalIndex{nodes.n_owned()} * b, KOKKOS_LAMBDA(GlobalIndex row) {
        const auto i = static_cast<Index>(row / b);
        const auto r = static_cast<int>(row % b);
        const GlobalIndex own = graph.find(i, i);
        if (own < 0 || constants(row) == 0) return;
        double diagonal = 0;
        for (GlobalIndex at = graph.begin(i); at < graph.end(i); ++at) {
          const Index j = graph.columns[at];
          const double number = max(peclet(i), peclet(j));
          const double ratio = constants(GlobalIndex{j} * b + r) / constants(row);
          double& value = values[(at * b + r) * b + r];
          // An entry of zero belongs to a constrained unknown, which has to stay uncoupled.
          if (number <= stable_peclet || !(ratio > 0) || value == 0) continue;
          const double diffusion = abs(skew[at]) * (1 - stable_peclet / number);
          value -= diffusion;
          diagonal += diffusion * ratio;
        }
        values[(own * b + r) * b + r] += diagonal;
      });
  return true;
}

}  // namespace cementite::detail
