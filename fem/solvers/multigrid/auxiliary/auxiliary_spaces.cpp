// Forms the Galerkin matrices of the auxiliary spaces, and combines their corrections.

#include "cementite/fem/solvers/multigrid/auxiliary/auxiliary_spaces.hpp"

#include <limits>

namespace cementite::detail {
namespace {

double knob(const char* name, double fallback) { return getenv(name) ? atof(getenv(name)) : fallback; }

// The curl of a gradient cancels only to rounding, so where there is no mass term, a row of the
// potentials' matrix is noise. Such rows and columns become zero. The others get a diagonal that
// outweighs their noise, which keeps the matrix semidefinite. See coarse_magnitudes.
void remove_noise(const IndexMap& nodes, const BlockMatrix& A, const DeviceArray<double>& magnitudes,
                  double epsilon) {
  const ExecutionSpace& space = nodes.context().space();
  const char* label = "Cementite::Amg::remove_noise";
  const int b = A.width;
  const GraphView graph = A.graph.view();
  double* values = A.values.data();
  const auto is_noise = allocate<std::uint8_t>(space, label, GlobalIndex{nodes.n_local()} * b);
  const double shift = knob("SHIFT", 4);
  for_each(
      space, label, nodes.n_owned() * b, KOKKOS_LAMBDA(Index row) {
        double& diagonal = values[(graph.find(row / b, row / b) * b + row % b) * b + row % b];
        is_noise(row) = abs(diagonal) <= 100 * epsilon * magnitudes(row) ? 1 : 0;
        diagonal += shift * epsilon * magnitudes(row);
      });
  nodes.update_ghosts(is_noise, b);
  for_each_row(
      space, label, nodes.n_owned() * b, lanes_for(A.graph.mean_length()),
      KOKKOS_LAMBDA(Index row, const RowLanes& lanes) {
        const GlobalIndex end = graph.end(row / b);
        for (GlobalIndex at = graph.begin(row / b) + lanes.lane; at < end; at += lanes.size) {
          for (int c = 0; c < b; ++c) {
            if (is_noise(row) != 0 || is_noise(graph.columns[at] * b + c) != 0)
              values[(at * b + row % b) * b + c] = 0;
          }
        }
      });
}

}  // namespace

template <class T>
AuxiliarySpaces<T>::AuxiliarySpaces(const Unknowns& fine, const Graph& A,
                                    const AmgOptions& options) {
  AmgOptions o = options;
  o.sweeps = static_cast<int>(knob("AUXSWEEPS", options.sweeps));
  o.threshold = knob("AUXTHETA", options.threshold);
  if (fine.corrections == Corrections::all) {
    AuxiliaryTransfer potentials = derivative_transfer(fine, A);
    potentials.coarse.corrections = Corrections::without_potentials;
    spaces_.push_back({potentials, {potentials.coarse, o, knob("PIVG", 1e-13)}});
  }
  if (knob("SCALAR", 0) != 0) {
    for (int d = 0; d < fine.dofs->grid().dimension(); ++d) {
      const AuxiliaryTransfer vertices = vertex_transfer(fine, A, d);
      spaces_.push_back({vertices, {vertices.coarse, o, knob("PIV", 1e-10)}});
    }
    return;
  }
  const AuxiliaryTransfer vertices = vertex_transfer(fine, A);
  spaces_.push_back({vertices, {vertices.coarse, o, knob("PIV", 1e-10)}});
}

template <class T>
void AuxiliarySpaces<T>::update(const BlockMatrix& A, const RowProperties& rows) {
  for (Space& space : spaces_) {
    const GalerkinPlan& plan = space.planned.plan;
    const ExecutionSpace& queue = plan.coarse_nodes->context().space();
    space.transfer = {};
    const BlockMatrix P = masked(queue, space.planned.P, rows.coupled.data(), nullptr);
    const BlockMatrix R = restriction(plan, P);
    const BlockMatrix coarse = coarse_matrix(plan, R, A, P);
    remove_noise(*plan.coarse_nodes, coarse, coarse_magnitudes(plan, R, rows.diagonal),
                 std::numeric_limits<T>::epsilon());
    space.hierarchy.update(coarse);
    constexpr bool single = std::is_same_v<T, float>;
    space.transfer = {{queue, P, single},
                      {queue, R, single},
                      allocate<T>(queue, "Cementite::Amg::load", GlobalIndex{R.graph.n_rows} * R.height)};
  }
}

template <class T>
void AuxiliarySpaces<T>::add_correction(const Space& space, const Level<T>& level,
                                        const DeviceArray<T>& residual,
                                        const DeviceArray<T>& x) const {
  const Transfer<T>& transfer = space.transfer;
  transfer.R.multiply(level.nodes(), residual, Update<T>{transfer.load.data()});
  transfer.P.multiply(*space.planned.plan.coarse_nodes,
                      space.hierarchy.solution_for(transfer.load.data()),
                      Update<T>{.y = x.data(), .keep = 1});
}

template <class T>
void AuxiliarySpaces<T>::correct(const Level<T>& level, const T* b, const DeviceArray<T>& x,
                                 const DeviceArray<T>& residual) const {
  const std::string cycle = getenv("CYCLE") ? getenv("CYCLE") : "0123";
  bool fresh = false;
  for (const char c : cycle) {
    if (c == ',') fresh = false;
    if (c == ',' || c - '0' >= std::ssize(spaces_)) continue;
    if (!std::exchange(fresh, true)) level.multiply(x, {.y = residual.data(), .factor = -1, .b = b});
    add_correction(spaces_[c - '0'], level, residual, x);
  }
}

template <class T>
double AuxiliarySpaces<T>::entries() const {
  double sum = 0;
  for (const Space& space : spaces_) sum += space.hierarchy.entries();
  return sum;
}

template class AuxiliarySpaces<float>;
template class AuxiliarySpaces<double>;

}  // namespace cementite::detail
