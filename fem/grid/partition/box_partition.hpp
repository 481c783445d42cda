#pragma once

// One part of a generated grid, which each rank works out alone. This header needs no Kokkos.

#include <array>
#include <vector>

#include "cementite/fem/grid/partition/local_partition.hpp"

namespace cementite::detail {

/// Small boxes from `first` up to `end` along each axis.
struct BoxRange {
  std::array<Index, 3> first;
  std::array<Index, 3> end;

  [[nodiscard]] Index count(int axis) const { return end[axis] - first[axis]; }
};

/// The part's own boxes and two layers round them; none if it has no boxes.
BoxRange range_with_ghosts(const std::array<Index, 3>& counts, int n_parts, int part);

struct BoxPartition {
  LocalPartition cut;
  std::vector<Index> boxes;   ///< in the order of the cells, as numbered in that range, x fastest
  std::vector<Index> places;  ///< the inverse; -1 for a box that the part does not hold
};

/// The parts are boxes themselves, by recursive bisection of the side with the most cells.
BoxPartition partition_box(const std::array<Index, 3>& counts, int cells_per_box, int n_parts,
                           int part);

}  // namespace cementite::detail
