#pragma once

// The multigrid cycle, and the levels and grid transfers that it runs on.

#include <optional>
#include <vector>

#include "cementite/fem/solvers/multigrid/coarsest.hpp"
#include "cementite/fem/solvers/multigrid/level.hpp"
#include "cementite/fem/solvers/multigrid/visits.hpp"

namespace cementite::detail {

template <class T>
class AuxiliarySpaces;

/// The grid transfer between a level and the next coarser one.
template <class T>
struct Transfer {
  CycleMatrix P, R;     ///< the prolongator, and the restriction R = P^T
  DeviceArray<T> load;  ///< the restricted residual, which is the coarser level's load
  Visits visits = {};
};

template <class T>
struct Cycle {
  std::vector<Level<T>> levels;                   ///< finest first
  std::vector<Transfer<T>> transfers;             ///< [level]: to the next coarser level
  std::optional<Coarsest<T>> coarsest;            ///< if absent, the last level is only smoothed
  const AuxiliarySpaces<T>* auxiliary = nullptr;  ///< if set, corrects the only level

  /// Runs one cycle on A x = b, on level `depth` and those below it. x must have room for the
  /// ghosts. With `from_zero`, the old values of x are ignored.
  void run(const T* b, const DeviceArray<T>& x, std::size_t depth = 0, bool from_zero = true) const;
};

}  // namespace cementite::detail
