// Builds the tentative prolongator T, and smooths it along the direction D = W A T.

#include "cementite/fem/solvers/multigrid/coarsening/prolongator.hpp"

#include <algorithm>

#include "cementite/core/detail/noise.hpp"
#include "cementite/fem/grid/connectivity/incidence.hpp"
#include "cementite/fem/linalg/products/reduce.hpp"
#include "cementite/fem/solvers/multigrid/products/collect_graph.hpp"

namespace cementite::detail {
namespace {

// The QR factorisation of the modes on one aggregate, by Gram-Schmidt with reorthogonalisation. The
// second pass is needed because a rotation about a distant centre is nearly a translation.
struct Orthonormalise {
  const Index* offsets;
  const Index* members;
  double* basis;
  double* coarse;
  int width, n_modes;

  template <class Visit>
  CEMENTITE_INLINE void for_rows(Index aggregate, const RowLanes& lanes, const Visit& visit) const {
    for (Index k = offsets[aggregate] + lanes.lane; k < offsets[aggregate + 1]; k += lanes.size) {
      for (int r = 0; r < width; ++r)
        visit(basis + (GlobalIndex{members[k]} * width + r) * n_modes);
    }
  }

  [[nodiscard]] CEMENTITE_INLINE double dot(Index aggregate, const RowLanes& lanes, int a,
                                            int b) const {
    double sum = 0;
    for_rows(aggregate, lanes, [&](const double* row) { sum += row[a] * row[b]; });
    return lanes.sum(sum);
  }

  CEMENTITE_INLINE void operator()(Index aggregate, const RowLanes& lanes) const {
    double* factors = coarse + GlobalIndex{aggregate} * n_modes * n_modes;
    for (int k = 0; k < n_modes; ++k) {
      const double before = dot(aggregate, lanes, k, k);
      for (int step = 0; step < 2 * k; ++step) {
        const int earlier = step % k;
        const double overlap = dot(aggregate, lanes, earlier, k);
        for_rows(aggregate, lanes, [&](double* row) { row[k] -= overlap * row[earlier]; });
        if (lanes.lane == 0) factors[earlier * n_modes + k] += overlap;
      }
      const double after = k == 0 ? before : dot(aggregate, lanes, k, k);
      const double length = after > 1e-20 * before ? sqrt(after) : 0;
      const double inverse = length > 0 ? 1 / length : 0;
      for_rows(aggregate, lanes, [&](double* row) { row[k] *= inverse; });
      if (lanes.lane == 0) factors[k * n_modes + k] = length;
    }
  }
};

// The column source for the prolongator's pattern.
struct StrongAggregates {
  GraphView graph;
  const std::uint8_t* strengths;
  const Index* aggregates;

  CEMENTITE_INLINE void operator()(Index i, int lane, int n_lanes, const ColumnSet& take) const {
    if (aggregates[i] < 0) return;
    if (lane == 0) take(aggregates[i]);
    for (GlobalIndex at = graph.begin(i) + lane; at < graph.end(i); at += n_lanes) {
      const Index aggregate = aggregates[graph.columns[at]];
      if (strengths[at] != 0 && aggregate >= 0) take(aggregate);
    }
  }
};

// Computes one scalar row of D = W A T. Terms outside the pattern of P are lumped onto the node's
// own aggregate, in such a way that D B_coarse is unchanged and P still reproduces the modes. B and
// M are the unknowns per node and the number of modes, or 0 if known only at run time.
template <int B, int M>
struct SmoothingDirection {
  GraphView A, P;
  const double* values;
  const double* weights;
  const Index* aggregates;
  const double* basis;
  const double* modes;
  const double* coarse_modes;
  double* result;
  int run_time_width, run_time_modes, n_constants;

  KOKKOS_FUNCTION void operator()(GlobalIndex row) const {
    const int b = B > 0 ? B : run_time_width;
    const int m = M > 0 ? M : run_time_modes;
    const auto i = static_cast<Index>(row / b);
    const auto r = static_cast<int>(row % b);
    if (aggregates[i] < 0) return;
    double dropped[M > 0 ? M : max_block] = {};
    double dropped_size = 0;
    for (GlobalIndex at = A.begin(i); at < A.end(i); ++at) {
      const GlobalIndex j = A.columns[at];
      if (aggregates[j] < 0) continue;
      const GlobalIndex to = P.find(i, aggregates[j]);
      const double* a = values + (at * b + r) * b;
      const double* from = (to >= 0 ? basis : modes) + j * b * m;
      for (int k = 0; k < m; ++k) {
        double sum = 0;
        for (int c = 0; c < b; ++c) sum += a[c] * from[c * m + k];
        if (to >= 0) result[(to * b + r) * m + k] += weights[row] * sum;
        if (to < 0) dropped[k] += sum;
      }
      for (int c = 0; c < b && to < 0; ++c) dropped_size += abs(a[c]);
    }
    if (dropped_size == 0) return;
    // Solve x R = dropped by substitution, where R is the aggregate's triangular factor.
    const double* factors = coarse_modes + GlobalIndex{aggregates[i]} * m * m;
    double* own = result + (P.find(i, aggregates[i]) * b + r) * m;
    for (int k = 0; k < m; ++k) {
      for (int l = 0; l < k; ++l) dropped[k] -= dropped[l] * factors[l * m + k];
      dropped[k] = factors[k * m + k] > 0 ? dropped[k] / factors[k * m + k] : 0;
      // An aggregate that is nearly a line cannot represent a rotation about that line.
      if (k >= n_constants && abs(dropped[k]) > 4 * dropped_size) dropped[k] = 0;
      own[k] += weights[row] * dropped[k];
    }
  }
};

// Adds D to the values of P. Returns false, and does nothing, if P's blocks are not B x M.
template <int B, int M>
bool find_direction(const ExecutionSpace& space, const BlockMatrix& A,
                    const DeviceArray<double>& weights, const Tentative& tentative,
                    const BlockMatrix& P) {
  if (B > 0 && (P.height != B || P.width != M)) return false;
  for_each(space, "Cementite::Amg::smooth_prolongator", GlobalIndex{A.graph.n_rows} * A.height,
           SmoothingDirection<B, M>{A.graph.view(), P.graph.view(), A.values.data(), weights.data(),
                                    tentative.aggregates.data(), tentative.basis.data(),
                                    tentative.fine.values.data(), tentative.coarse.values.data(),
                                    P.values.data(), P.height, P.width, tentative.fine.constants});
  return true;
}

// The damping factor omega that minimises the energy of (T - omega D) v for a vector v of random
// signs. The expected value of that energy is the sum of the energies of all columns of P.
double step_length(const IndexMap& nodes, const IndexMap& coarse_nodes, const BlockMatrix& A,
                   const DeviceArray<double>& weights, const Tentative& tentative,
                   const BlockMatrix& direction) {
  const ExecutionSpace& space = nodes.context().space();
  const int b = direction.height;
  const int m = direction.width;
  const char* label = "Cementite::Amg::step_length";
  const auto v = allocate<double>(space, label, GlobalIndex{coarse_nodes.n_local()} * m);
  const auto q = allocate<double>(space, label, GlobalIndex{nodes.n_local()} * b);
  const auto Aq = allocate<double>(space, label, GlobalIndex{nodes.n_owned()} * b);
  const GlobalIndex first = coarse_nodes.first_owned() * m;
  for_each(
      space, label, GlobalIndex{coarse_nodes.n_owned()} * m,
      KOKKOS_LAMBDA(GlobalIndex k) { v(k) = noise(first + k) < 0 ? -1 : 1; });
  coarse_nodes.update_ghosts(v, m);
  multiply(space, direction.rows(), v.data(), Update<double>{q.data()});
  nodes.update_ghosts(q, b);
  multiply(space, A.rows(), q.data(), Update<double>{Aq.data()});
  const Index* aggregates = tentative.aggregates.data();
  const double* basis = tentative.basis.data();
  const auto [slope, curvature] = sums_over<2>(
      nodes, label, KOKKOS_LAMBDA(Index i, double* sums) {
        if (aggregates[i] < 0) return;
        for (GlobalIndex row = GlobalIndex{i} * b; row < GlobalIndex{i + 1} * b; ++row) {
          double p = 0;
          for (int k = 0; k < m; ++k) p += basis[row * m + k] * v(aggregates[i] * m + k);
          // The weights let a soft material count as much as a stiff one.
          sums[0] += weights(row) * Aq(row) * p;
          sums[1] += weights(row) * Aq(row) * q(row);
        }
      });
  // The eigenvalues of W A are at most 1, so a step below 1 can only be a sampling error.
  return curvature > 0 ? std::clamp(slope / curvature, 1.0, 4.0) : 0;
}

}  // namespace

Tentative tentative_prolongator(const IndexMap& nodes, int width, const Aggregates& aggregates,
                                const NodeModes& modes) {
  const ExecutionSpace& space = nodes.context().space();
  const int m = modes.count;
  const Incidence members = make_incidence(
      space, Kokkos::subview(aggregates.of_node, std::pair(0, nodes.n_owned())), aggregates.count);
  const auto basis = clone(space, modes.values);
  const auto coarse = allocate_filled<double>(space, "Cementite::Amg::modes",
                                              GlobalIndex{aggregates.count} * m * m);
  for_each_row(space, "Cementite::Amg::orthonormalise", aggregates.count,
               lanes_for(static_cast<double>(nodes.n_owned()) / max(aggregates.count, 1)),
               Orthonormalise{members.offsets.data(), members.entries.data(), basis.data(),
                              coarse.data(), width, m});
  nodes.update_ghosts(basis, width * m);
  return {aggregates.of_node, modes, basis, {coarse, m, modes.constants}};
}

Graph prolongator_graph(const ExecutionSpace& space, const Graph& A, const Strengths& strengths,
                        const DeviceArray<Index>& aggregates) {
  return collect_graph(space, A.n_rows,
                       StrongAggregates{A.view(), strengths.data(), aggregates.data()});
}

BlockMatrix smoothed_prolongator(const IndexMap& nodes, const IndexMap& coarse_nodes,
                                 const BlockMatrix& A, const DeviceArray<double>& weights,
                                 const Tentative& tentative, const Graph& graph) {
  const ExecutionSpace& space = nodes.context().space();
  BlockMatrix P{graph, A.height, tentative.fine.count};
  P.make_zeros(space);
  (void)(find_direction<1, 1>(space, A, weights, tentative, P) ||
         find_direction<3, 6>(space, A, weights, tentative, P) ||
         find_direction<6, 6>(space, A, weights, tentative, P) ||
         find_direction<0, 0>(space, A, weights, tentative, P));
  const double step = step_length(nodes, coarse_nodes, A, weights, tentative, P);

  const GraphView rows = graph.view();
  const int size = P.height * P.width;
  const Index* aggregates = tentative.aggregates.data();
  const double* basis = tentative.basis.data();
  double* values = P.values.data();
  for_each_row(
      space, "Cementite::Amg::step_prolongator", graph.n_rows, lanes_for(size),
      KOKKOS_LAMBDA(Index i, const RowLanes& lanes) {
        for (GlobalIndex at = rows.begin(i); at < rows.end(i); ++at) {
          const bool own = rows.columns[at] == aggregates[i];
          for (int k = lanes.lane; k < size; k += lanes.size) {
            double& value = values[at * size + k];
            value = (own ? basis[GlobalIndex{i} * size + k] : 0) - step * value;
          }
        }
      });
  return P;
}

}  // namespace cementite::detail
