#pragma once

// Seeded sequences of refinement and coarsening, on one part and on several.

#include <string>
#include <vector>

#include "parts/parts.hpp"
#include "support/fields.hpp"

namespace cementite::test {

/// A box of scrambled and distorted cells, with the cell set "half". Unless the geometry is linear,
/// the cells are curved.
MeshData crooked_box(CellKind kind);

/// The mesh with hexahedra, wedges, pyramids and tetrahedra.
MeshData hybrid_mesh();

/// A few points inside each cell, as [point][dimension].
std::vector<double> inner_points(const MeshData& mesh);

struct Round {
  GridBase before;
  GridBase after;
  bool only_refines;
};

/// Refines at random, then refines some regions and coarsens others, and then coarsens all.
std::vector<Round> random_rounds(const GridBase& grid);

/// Values between 1 and 2, which are continuous at hanging nodes.
Vector<double> random_solution(const DofHandlerBase& dofs);

/// The largest difference between two lists, which must have the same size.
double largest_gap(const std::vector<double>& a, const std::vector<double>& b);

}  // namespace cementite::test
