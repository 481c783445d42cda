#pragma once

// The shape of the multigrid cycle: how often each level visits the next. This header needs no
// Kokkos.

#include <span>

#include "cementite/core/index.hpp"

namespace cementite::detail {

struct Visits {
  int count = 1;               ///< the cycle index: 1 as in a V-cycle, 2 as in a W-cycle
  double over_relaxation = 1;  ///< of each of two visits; below 2, so that the cycle stays definite
};

/// How well the coarse levels represent the smooth error.
enum class CoarseLevels {
  accurate,
  stiff,          ///< each is several times too stiff in bending, as in a plate or a beam
  locking,        ///< the first is far too stiff in a nearly incompressible solid
  coarse_solids,  ///< coarser grids of a solid, which lock across its thin members
};

/// Returns whether the aggregates of a body in 3D are flat or long on some level. `nodes` counts
/// the nodes of each level, from the first that is aggregated.
bool has_thin_aggregates(std::span<const GlobalIndex> nodes);

/// Returns how `level` visits the next one. `entries` counts the matrix entries of each level, and
/// is 0 for a matrix-free one.
Visits visits_below(std::size_t level, std::span<const double> entries, CoarseLevels kind);

}  // namespace cementite::detail
