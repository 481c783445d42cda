#pragma once

// Multigrid for convection and diffusion. A Galerkin coarse matrix treats convection by central
// differences, which no point smoother can relax once the level's cell Peclet number exceeds 1. So
// each level gets artificial diffusion where it needs some, which is algebraic upwinding.

#include "cementite/fem/solvers/multigrid/coarsening/aggregation.hpp"

namespace cementite::detail {

/// Returns whether the traces of A's blocks are unsymmetric. It looks at a sample of the rows, so
/// that a symmetric matrix pays almost nothing.
bool has_convection(const IndexMap& nodes, const BlockMatrix& A);

/// Returns the convection in A, which acts alike on all unknowns of a node: the skew-symmetric part
/// of the scalar matrix of the blocks' mean diagonal entries. It has A's pattern.
BlockMatrix convection_of(const NodeMap& nodes, const BlockMatrix& A);

/// Returns A less its convection.
BlockMatrix without_convection(const ExecutionSpace& space, const BlockMatrix& A,
                               const BlockMatrix& convection);

/// Adds artificial diffusion to A where the cell Peclet number exceeds `stable_peclet`, and returns
/// whether there is such a place. If so, A gets values of its own. The diffusion does not act on
/// the `modes`, which are one constant for each unknown of a node.
bool add_upwinding(const IndexMap& nodes, BlockMatrix& A, const BlockMatrix& convection,
                   const NodeModes& modes, double stable_peclet);

}  // namespace cementite::detail
