// Forms the Galerkin matrices of the auxiliary spaces, and combines their corrections.

#include "cementite/fem/solvers/multigrid/auxiliary/auxiliary_spaces.hpp"

namespace cementite::detail {

// The coarsest matrix of the vector fields has gradients in its null space, whose pivots add up the
// rounding of many terms.
template <class T>
AuxiliarySpaces<T>::AuxiliarySpaces(const Unknowns& fine, const Graph& A,
                                    const AmgOptions& options) {
  const AuxiliaryTransfer vertices = vertex_transfer(fine, A);
  spaces_.push_back({vertices, {vertices.coarse, options, 1e-10}});
  if (fine.corrections != Corrections::all) return;
  AuxiliaryTransfer potentials = derivative_transfer(fine, A);
  potentials.coarse.corrections = Corrections::without_potentials;
  spaces_.push_back({potentials, {potentials.coarse, options}});
}

template <class T>
void AuxiliarySpaces<T>::update(const BlockMatrix& A, const RowProperties& rows,
                                const DeviceArray<double>& magnitudes) {
  for (Space& space : spaces_) {
    const GalerkinPlan& plan = space.planned.plan;
    const ExecutionSpace& queue = plan.coarse_nodes->context().space();
    space.transfer = {};
    const BlockMatrix P = masked(queue, space.planned.P, rows.coupled.data(), nullptr);
    const BlockMatrix R = restriction(plan, P);
    const BlockMatrix coarse = coarse_matrix(plan, R, A, P);
    space.hierarchy.update(coarse, coarse_magnitudes(plan, R, magnitudes));
    const bool single = std::is_same_v<T, float>;
    space.transfer = {
        {queue, P, single},
        {queue, R, single},
        allocate<T>(queue, "Cementite::Amg::load", GlobalIndex{R.graph.n_rows} * R.height)};
  }
}

// The potentials come before and after the vector fields, which keeps the cycle symmetric.
template <class T>
void AuxiliarySpaces<T>::correct(const Level<T>& level, const T* b, const DeviceArray<T>& x,
                                 const DeviceArray<T>& residual) const {
  const auto last = static_cast<int>(spaces_.size()) - 1;
  for (int k = -last; k <= last; ++k) {
    const auto& [planned, hierarchy, transfer] = spaces_[abs(k)];
    level.multiply(x, {.y = residual.data(), .factor = -1, .b = b});
    transfer.R.multiply(level.nodes(), residual, Update<T>{transfer.load.data()});
    transfer.P.multiply(*planned.plan.coarse_nodes, hierarchy.solution_for(transfer.load.data()),
                        Update<T>{.y = x.data(), .keep = 1});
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
