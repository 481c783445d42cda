#pragma once

#include <string>
#include <vector>

#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

/// One of Gmsh's element types.
struct MshType {
  int dim = 0;
  CellKind kind;                 ///< not used for points
  std::vector<int> order = {0};  ///< where each of our nodes stands in the file
};

/// Null unless it is a point, or of first or second order.
const MshType* find_msh_type(int number);

/// The message for any other.
std::string refuse_msh_type(int number);

}  // namespace cementite::detail
