#pragma once

// The properties of a level's scalar rows that the set-up and the smoothers need.

#include <cstdint>

#include "cementite/fem/linalg/operator.hpp"
#include "cementite/fem/solvers/multigrid/coarsening/aggregation.hpp"

namespace cementite::detail {

struct RowProperties {
  /// [local row]: the absolute value of the diagonal entry.
  DeviceArray<double> diagonal;
  /// [owned row]: the smoother's diagonal scaling W, or 0 where the diagonal entry is 0.
  DeviceArray<double> weights;
  /// [owned row]: 0 if the row has only a diagonal entry, as a constrained row does, and else 1.
  DeviceArray<std::uint8_t> coupled;
  double max_diagonal = 0;    ///< the largest of `diagonal` on all ranks
  double spectral_bound = 0;  ///< an upper bound on the eigenvalues of W A; infinite if unknown
};

/// For a stored matrix. The weights are those of l1-Jacobi, so the spectral bound is 1.
RowProperties measure_rows(const IndexMap& nodes, const BlockMatrix& A);

/// For a matrix-free operator. The weights are the inverse diagonal, and the bound is unknown.
template <class T>
RowProperties measure_rows(const LinearOperator<T>& K);

/// A hash of the set of uncoupled rows, which changes when other dofs are constrained.
double hash_uncoupled_rows(const IndexMap& nodes, int width, const RowProperties& rows);

/// Returns a copy of the modes that is zero in the uncoupled rows and has its ghosts filled in.
NodeModes restrict_modes(const IndexMap& nodes, int width, const NodeModes& modes,
                         const RowProperties& rows);

}  // namespace cementite::detail
