#pragma once

// The Galerkin coarse matrix P^T A P. The symbolic phase is separate from the numeric one, so that
// new values can reuse the patterns.

#include <vector>

#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"

namespace cementite::detail {

/// The result of the symbolic phase.
struct GalerkinPlan {
  NodeMap coarse_nodes;                     ///< with all the ghosts that the patterns refer to
  Graph P = {}, AP = {}, coarse = {};       ///< the patterns of P, A P and P^T A P
  NodeMap P_entries = {}, AP_entries = {};  ///< halo exchanges on these fill the ghost rows
  Transposition R = {};
};

/// The symbolic phase. `numbers` are arrays of local coarse nodes, which are renumbered as the
/// coarse map gains ghosts. If A is null, only the transfers P and R are planned.
GalerkinPlan plan_galerkin(const NodeMap& nodes, const Graph* A, const Graph& P,
                           const NodeMap& coarse_nodes, std::vector<DeviceArray<Index>> numbers);

/// Fills in the ghost rows of P, and returns R = P^T.
BlockMatrix restriction(const GalerkinPlan& plan, const BlockMatrix& P);

/// Returns R A P. `restriction` must have filled in the ghost rows of P.
BlockMatrix coarse_matrix(const GalerkinPlan& plan, const BlockMatrix& R, const BlockMatrix& A,
                          const BlockMatrix& P);

/// Returns sum_j R_ij^2 fine_j for each local coarse row i: the size that its diagonal entry would
/// have if no terms cancelled. The row's rounding error is proportional to this magnitude. `fine`,
/// [local row], holds the magnitudes of the fine level.
DeviceArray<double> coarse_magnitudes(const GalerkinPlan& plan, const BlockMatrix& R,
                                      const DeviceArray<double>& fine);

/// Zeroes the rows and columns of A whose diagonal entry is only the rounding error of their
/// `magnitudes`. The curl of a gradient leaves such rows wherever there is no mass term, and a
/// smoother would divide by them.
void remove_noise(const IndexMap& nodes, const BlockMatrix& A,
                  const DeviceArray<double>& magnitudes, double epsilon);

}  // namespace cementite::detail
