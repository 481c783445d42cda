#pragma once

// What our VTU writer adds to a file so that the reader can restore the grid.

#include <string>

#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

/// The comment by which our reader knows a file that was written from a grid. It gives the grid's
/// geometry, since the file's cells may have more points than that needs.
inline std::string grid_mark(CellGeometry geometry) {
  constexpr const char* words[] = {"linear", "quadratic", "serendipity"};
  return std::string("<!-- Cementite grid of ") + words[static_cast<int>(geometry)] + " cells -->";
}

/// Where a file has several copies of a node, they have the same number in this array.
inline constexpr const char* point_id_array = "cementite_node";

}  // namespace cementite::detail
