#pragma once

// The weak form of form.hpp by plain sequential loops on the host. It has shape functions and a
// mapping of its own, and shares with the library only the tables of nodes and quadrature points.

#include <array>
#include <vector>

#include "cementite/fem/grid/mesh_data.hpp"

namespace cementite::test {

/// What the reference must know of a compiled routine.
struct Physics {
  Shape shape = Shape::line;
  std::vector<std::array<int, 2>> fields;  ///< order and components
  bool on_facets = false;
  bool symmetric = false;
  bool condensed = false;
};

/// The vector w that the form reads.
double state_entry(Index dof);

struct Elements {
  int n = 0;                     ///< dofs of each
  std::vector<Index> dofs;       ///< [item][n]
  std::vector<double> matrices;  ///< [item][n][n]
  std::vector<double> vectors;   ///< [item][n]
  std::vector<double> history;   ///< [cell of the grid][point][2], as the form stores it
  Index first_inverted = -1;
};

/// Items are facets, or cells with any facet number. `steps` earlier runs have been committed.
Elements reference_elements(const Physics& physics, const MeshData& mesh,
                            const std::vector<Index>& cell_dofs,
                            const std::vector<FacetIndex>& items, int steps = 0);

/// K in plain CSR, and f.
struct System {
  std::vector<GlobalIndex> offsets;
  std::vector<Index> columns;
  std::vector<double> matrix;
  std::vector<double> vector;
};

/// The sum of the elements in the pattern of another system, which must have room for them.
System reference_sum(const Elements& elements, System pattern);

}  // namespace cementite::test
