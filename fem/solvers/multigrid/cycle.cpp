// The recursive multigrid cycle: pre-smoothing, coarse-grid correction and post-smoothing.

#include "cementite/fem/solvers/multigrid/cycle.hpp"

#include "cementite/fem/solvers/multigrid/auxiliary/auxiliary_spaces.hpp"

namespace cementite::detail {
namespace {

template <class T>
void scale_level(const Level<T>& level, T factor) {
  T* x = level.solution.data();
  for_each(
      level.nodes().context().space(), "Cementite::Amg::over_relax", level.n_owned(),
      KOKKOS_LAMBDA(GlobalIndex i) { x[i] *= factor; });
}

}  // namespace

template <class T>
void Cycle<T>::run(const T* b, const DeviceArray<T>& x, std::size_t depth, bool from_zero) const {
  const Level<T>& level = levels[depth];
  const bool last = depth == transfers.size();
  if (last && coarsest) return coarsest->solve(b, x.data());

  // From a zero guess, pre- and post-smoothing together swap the vectors an odd number of times.
  // Starting in the scratch vector then leaves the result in x.
  DeviceArray<T> current = from_zero ? level.scratch : x;
  DeviceArray<T> other = from_zero ? x : level.scratch;
  level.smooth(b, current, other, from_zero);
  if (auxiliary != nullptr) auxiliary->correct(level, b, current, other);
  if (!last) {
    const Transfer<T>& transfer = transfers[depth];
    const Level<T>& below = levels[depth + 1];
    level.multiply(current, {.y = other.data(), .factor = -1, .b = b});
    transfer.R.multiply(level.nodes(), other, Update<T>{transfer.load.data()});
    run(transfer.load.data(), below.solution, depth + 1);
    T factor = 1;
    if (transfer.visits.count == 2) {
      // Both visits are over-relaxed by omega. Scaling the first result and the last does that.
      const double omega = transfer.visits.over_relaxation;
      if (omega != 1) scale_level(below, static_cast<T>(omega / (2 - omega)));
      run(transfer.load.data(), below.solution, depth + 1, false);
      factor = static_cast<T>(omega * (2 - omega));
    }
    transfer.P.multiply(below.nodes(), below.solution,
                        Update<T>{.y = current.data(), .keep = 1, .factor = factor});
  }
  level.smooth(b, current, other, false);
}

template struct Cycle<float>;
template struct Cycle<double>;

}  // namespace cementite::detail
