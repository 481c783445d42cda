// Strength of connection: classifies each entry of a level's matrix as weak or strong.

#include "cementite/fem/solvers/multigrid/coarsening/aggregation.hpp"

namespace cementite::detail {
namespace {

// Evaluates the coupling -sum_k B_ik^T A_ij B_jk of one block entry, over the constant modes B_k.
struct Couplings {
  GraphView graph;
  const double* values;
  const double* modes;
  int width, n_modes, n_constants;

  [[nodiscard]] CEMENTITE_INLINE double at(GlobalIndex row, GlobalIndex entry) const {
    const GlobalIndex column = graph.columns[entry];
    if (width * n_modes == 1) return -modes[row] * values[entry] * modes[column];
    double energy = 0;
    for (int r = 0; r < width; ++r) {
      for (int k = 0; k < n_constants; ++k) {
        const double left = modes[(row * width + r) * n_modes + k];
        if (left == 0) continue;
        for (int c = 0; c < width; ++c) {
          energy += left * values[(entry * width + r) * width + c] *
                    modes[(column * width + c) * n_modes + k];
        }
      }
    }
    return -energy;
  }
};

}  // namespace

Strengths find_strengths(const IndexMap& nodes, const BlockMatrix& A, const NodeModes& modes,
                         double threshold, const Singletons& singletons) {
  const ExecutionSpace& space = nodes.context().space();
  const GraphView graph = A.graph.view();
  const Couplings couplings{graph,   A.values.data(), modes.values.data(),
                            A.width, modes.count,     modes.constants};
  const int n_lanes = lanes_for(A.graph.mean_length());
  const auto strongest = allocate<double>(space, "Cementite::Amg::strongest", nodes.n_local());
  for_each_row(
      space, "Cementite::Amg::strongest", nodes.n_owned(), n_lanes,
      KOKKOS_LAMBDA(Index i, const RowLanes& lanes) {
        double most = 0;
        double own = 0;
        for (GlobalIndex at = graph.begin(i) + lanes.lane; at < graph.end(i); at += lanes.size) {
          const double coupling = couplings.at(i, at);
          if (graph.columns[at] == i) {
            own = abs(coupling);
          } else {
            most = max(most, coupling);
          }
        }
        most = lanes.largest(most);
        own = lanes.largest(own);
        // A strongly diagonally dominant row, as in a short time step, is left to the smoother.
        const auto length = static_cast<double>(graph.end(i) - graph.begin(i));
        if (lanes.lane == 0) strongest(i) = most * length < own / 10 ? 0 : most;
      });
  nodes.update_ghosts(strongest);

  auto strengths = allocate<std::uint8_t>(space, "Cementite::Amg::strengths", A.graph.n_entries);
  const std::uint8_t* is_singleton = singletons.flags.data();
  for_each_row(
      space, "Cementite::Amg::strengths", nodes.n_owned(), n_lanes,
      KOKKOS_LAMBDA(Index i, const RowLanes& lanes) {
        const double most = is_singleton != nullptr && is_singleton[i] != 0 ? 0 : strongest(i);
        const double scale = most > 0 ? (mutually_strong - 2) / most : 0;
        for (GlobalIndex at = graph.begin(i) + lanes.lane; at < graph.end(i); at += lanes.size) {
          const double coupling = couplings.at(i, at);
          const double other = strongest(graph.columns[at]);
          int strength = 0;
          if (graph.columns[at] != i && most > 0 && other > 0 && coupling > threshold * most) {
            // The odd offset keeps simple ratios away from the integers, where couplings that
            // differ only by rounding would be truncated to different strengths.
            strength = static_cast<int>(coupling * scale + 1.37);
            if (coupling > threshold * other) strength += mutually_strong;
          }
          strengths(at) = static_cast<std::uint8_t>(strength);
        }
      });
  return strengths;
}

}  // namespace cementite::detail
