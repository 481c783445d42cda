// The recursive multigrid cycle: pre-smoothing, coarse-grid correction and post-smoothing.

#include "cementite/fem/solvers/multigrid/cycle.hpp"

namespace cementite::detail {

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
  if (!last) {
    const Transfer<T>& transfer = transfers[depth];
    const Level<T>& below = levels[depth + 1];
    level.multiply(current, {.y = other.data(), .factor = -1, .b = b});
    transfer.R.multiply(level.nodes(), other, Update<T>{transfer.load.data()});
    for (int visit = 0; visit < transfer.visits; ++visit) {
      run(transfer.load.data(), below.solution, depth + 1, visit == 0);
    }
    transfer.P.multiply(below.nodes(), below.solution, Update<T>{.y = current.data(), .keep = 1});
  }
  level.smooth(b, current, other, false);
}

template struct Cycle<float>;
template struct Cycle<double>;

}  // namespace cementite::detail
