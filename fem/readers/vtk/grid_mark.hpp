#pragma once

// The markers that our VTU writer adds to a file, so that our reader can restore the grid.

#include <string>

#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

/// The XML comment that marks a file as written from a grid. It names the grid's geometry, since
/// the file's cells may have extra points for fields of higher order.
inline std::string grid_mark(CellGeometry geometry) {
  constexpr const char* words[] = {"linear", "quadratic", "serendipity"};
  return std::string("<!-- Cementite grid of ") + words[static_cast<int>(geometry)] + " cells -->";
}

/// The name of the point array that gives all copies of a duplicated node the same number.
inline constexpr const char* point_id_array = "cementite_node";

}  // namespace cementite::detail
