#pragma once

// The multigrid cycle.

#include <optional>
#include <vector>

#include "cementite/fem/solvers/multigrid/coarsest.hpp"
#include "cementite/fem/solvers/multigrid/level.hpp"

namespace cementite::detail {

/// The way from a level to the next coarser one, and back.
template <class T>
struct Transfer {
  CycleMatrix P, R;
  DeviceArray<T> load;  ///< of the coarser level
  int visits = 1;       ///< to it: 1 as in a V-cycle, 2 as in a W-cycle
};

template <class T>
struct Cycle {
  std::vector<Level<T>> levels;
  std::vector<Transfer<T>> transfers;
  std::optional<Coarsest<T>> coarsest;  ///< without it, the last level is only smoothed

  /// Improves x, which has room for the ghosts, on level `depth` and those below it.
  void run(const T* b, const DeviceArray<T>& x, std::size_t depth = 0, bool from_zero = true) const;
};

}  // namespace cementite::detail
