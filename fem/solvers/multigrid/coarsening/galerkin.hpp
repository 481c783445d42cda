#pragma once

// The coarse matrix P^T A P, in two steps, so that new values can keep the patterns.

#include <vector>

#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"

namespace cementite::detail {

struct GalerkinPlan {
  NodeMap coarse_nodes;
  Graph P = {}, AP = {}, coarse = {};
  NodeMap P_entries = {}, AP_entries = {};  ///< through these the ghost rows get their values
  Transposition R = {};
};

/// `numbers` are arrays of coarse nodes, which follow as these gain ghosts. Without A, it plans
/// only the transfers.
GalerkinPlan plan_galerkin(const NodeMap& nodes, const Graph* A, const Graph& P,
                           const NodeMap& coarse_nodes, std::vector<DeviceArray<Index>> numbers);

/// Gives P its ghost rows, and returns its transpose.
BlockMatrix restriction(const GalerkinPlan& plan, const BlockMatrix& P);

BlockMatrix coarse_matrix(const GalerkinPlan& plan, const BlockMatrix& R, const BlockMatrix& A,
                          const BlockMatrix& P);

/// For each coarse row, the diagonal entry that it would have if no terms cancelled. Its rounding
/// errors are in proportion to that. `fine` is the same for the fine rows, ghosts included.
DeviceArray<double> coarse_magnitudes(const GalerkinPlan& plan, const BlockMatrix& R,
                                      const DeviceArray<double>& fine);

}  // namespace cementite::detail
