#pragma once

// What the program that runs VTK's readers hands back to the library. This header needs no VTK.

#include <string>
#include <vector>

#include "cementite/core/index.hpp"

namespace cementite::detail {

/// A data set as VTK read it, not yet checked.
struct VtkDataSet {
  std::string error;                       ///< if not empty, the read failed
  std::vector<double> points;              ///< [point][3]
  std::vector<GlobalIndex> cells;          ///< for each cell: its type, its point count, its points
  std::vector<GlobalIndex> group_by_cell;  ///< [cell]: group or material, or -1; may be empty
  std::vector<GlobalIndex> point_ids;      ///< [point]: from point_id_array; may be empty

  /// Calls `transfer` on each member in turn, until it returns false. A member travels as its size
  /// followed by its entries.
  template <class Transfer>
  bool transfer_all(const Transfer& transfer) {
    return transfer(error) && transfer(points) && transfer(cells) && transfer(group_by_cell) &&
           transfer(point_ids);
  }
};

}  // namespace cementite::detail
