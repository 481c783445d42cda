#pragma once

// Lagrange elements as VTK's cells. This header needs no Kokkos.

#include <cstdint>
#include <vector>

#include "cementite/fem/elements/shape.hpp"

namespace cementite::detail {

/// A linear cell at order 1, a quadratic one at order 2, and a Lagrange cell above.
std::uint8_t vtk_cell_type(Shape shape, int order);

/// For each point of that cell, the number of the element's node that lies there.
std::vector<int> vtk_node_order(Shape shape, int order);

struct WeightedNode {
  int node = 0;
  double weight = 0;
};

/// For each point of the cell of `cell_order`, the shape functions of `order` that are not zero
/// there, with their values.
std::vector<std::vector<WeightedNode>> vtk_interpolation(Shape shape, int order, int cell_order);

}  // namespace cementite::detail
