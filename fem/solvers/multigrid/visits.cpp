// Chooses between a V-cycle, a W-cycle and an over-relaxed W-cycle, level by level.

#include "cementite/fem/solvers/multigrid/visits.hpp"

namespace cementite::detail {

// A compact aggregate has about 27 nodes, and a flat one 9. The last step does not count, since its
// aggregates are limited by the size of the body.
bool has_thin_aggregates(std::span<const GlobalIndex> nodes) {
  for (std::size_t k = 0; k + 2 < nodes.size(); ++k) {
    if (nodes[k] < 15 * nodes[k + 1]) return true;
  }
  return false;
}

// A second visit makes up for the inexact coarse solve, and is taken where the coarser level is
// much cheaper. Below the first two levels a GPU spends its time on kernel launches, so they are
// worth it only if the levels are stiff, whose errors multiply. Two over-relaxed visits make up for
// a factor of more than 3 on each level, as the polynomial of an AMLI cycle does.
Visits visits_below(std::size_t level, std::span<const double> entries, CoarseLevels kind) {
  const std::size_t depth = kind == CoarseLevels::stiff           ? 6
                            : kind == CoarseLevels::coarse_solids ? 4
                            : kind == CoarseLevels::locking       ? 1
                                                                  : 2;
  const bool cheap = entries[level] == 0 || entries[level] > 2.5 * entries[level + 1];
  if (level >= depth || !cheap) return {};
  return {2, kind == CoarseLevels::accurate ? 1 : 1.7};
}

}  // namespace cementite::detail
