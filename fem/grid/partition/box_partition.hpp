#pragma once

// Partitions a generated grid by formula, so that each rank finds its own part without
// communication. This header needs no Kokkos.

#include <array>
#include <vector>

#include "cementite/fem/grid/partition/local_partition.hpp"

namespace cementite::detail {

/// The small boxes from `first` up to, but not including, `end` along each axis.
struct BoxRange {
  std::array<Index, 3> first;
  std::array<Index, 3> end;

  [[nodiscard]] Index count(int axis) const { return end[axis] - first[axis]; }
};

/// The part's own boxes and two layers of ghosts around them. It is empty if the part owns no
/// boxes.
BoxRange range_with_ghosts(const std::array<Index, 3>& counts, int n_parts, int part);

/// The boxes that one part holds. They are numbered within range_with_ghosts, with x fastest.
struct BoxPartition {
  LocalPartition partition;
  std::vector<Index> boxes;      ///< in the order of the part's cells
  std::vector<Index> positions;  ///< [box]: its position in `boxes`, or -1 if it is not held
};

/// Divides the grid into rectangular parts by recursive bisection of the axis with the most boxes,
/// and returns one of the parts.
BoxPartition partition_box(const std::array<Index, 3>& counts, int cells_per_box, int n_parts,
                           int part);

}  // namespace cementite::detail
