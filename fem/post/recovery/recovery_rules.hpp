#pragma once

// The points at which a flux is sampled, recovered and compared, and the tables that lead from one
// set of points to the next. This header needs no Kokkos.

#include <vector>

#include "cementite/fem/elements/quadrature.hpp"

namespace cementite::detail {

/// The points at which the flux of a field of this degree is sampled. On a simplex that flux is a
/// polynomial of a lower degree, which a few points determine.
std::vector<QuadraturePoint> sample_points(Shape shape, int degree);

/// The degree of the polynomials that are fitted to the flux of a field of this degree.
int fit_degree(const std::vector<CellKind>& kinds, int degree);

/// The recovered flux is given by its values at the Lagrange *nodes* of a cell. The arrays are
/// offsets into one list of numbers.
struct RecoveryRule {
  bool simplex = false;
  int sampled_degree = 0;  ///< of the polynomials that one cell's samples determine
  int n_vertices = 0;
  int n_geometry_nodes = 0;
  int n_samples = 0;
  int n_nodes = 0;

  int sample_geometry = 0;  ///< [sample][geometry node]: the functions that map the cell
  int node_geometry = 0;    ///< [node][geometry node]
  int hats = 0;             ///< [node][vertex]: the linear functions

  int nodes_to_samples = 0;  ///< [sample][node], unless the cell is a simplex
  int samples_to_nodes = 0;  ///< [node][sample], on a simplex

  /// [node][node], on a simplex: the upper Cholesky factor of the mass matrix for a volume of 1.
  int mass_factor = 0;
};

/// Appends the rule's arrays to `numbers`.
RecoveryRule make_recovery_rule(CellKind kind, int degree, std::vector<double>& numbers);

}  // namespace cementite::detail
