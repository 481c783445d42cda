#pragma once

// Ties between surfaces whose meshes do not match. This header needs no Kokkos.

#include <optional>
#include <string>
#include <vector>

namespace cementite {

class GridBase;

/// Joins a continuous field of order 1 or 2 across two surfaces, wherever they face each other
/// within the tolerance: `Tie{"u", "pin", "bore"}`. The members are checked by
/// `ConstraintHandler::add`.
struct Tie {
  std::string field;

  /// Facet sets or node sets. The dofs of the secondary surface depend on those of the primary one.
  std::string secondary;
  std::string primary;

  /// The widest gap that is tied, as a length. The default is a tenth of the mean diameter of the
  /// two facets that face each other.
  std::optional<double> tolerance = std::nullopt;

  /// The components that are tied. The default is all.
  std::vector<int> components = {};

  /// Whether a 2D grid stands for a body of revolution, with x as the radius.
  bool axisymmetric = false;
};

/// Returns the ties that `read_grid` has recorded in a grid, for one field. Every ConstraintHandler
/// starts with them.
std::vector<Tie> grid_ties(const GridBase& grid, const std::string& field);

}  // namespace cementite
