#pragma once

// Maps Gmsh's element type numbers to our cells.

#include <string>
#include <vector>

#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

/// One of Gmsh's element types.
struct MshType {
  int dim = 0;
  CellKind kind;                 ///< not used for points
  std::vector<int> order = {0};  ///< [our node]: its position in the file
};

/// The type with this number, or null unless it is a point or an element of first or second order.
const MshType* find_msh_type(int number);

/// The error message for a number that find_msh_type does not know.
std::string refuse_msh_type(int number);

}  // namespace cementite::detail
