#pragma once

// What the set-up needs to know of each scalar row of a level.

#include <cstdint>

#include "cementite/fem/linalg/operator.hpp"
#include "cementite/fem/solvers/multigrid/coarsening/aggregation.hpp"

namespace cementite::detail {

struct Rows {
  DeviceArray<double> diagonal;       ///< [local row], in magnitude
  DeviceArray<double> weights;        ///< [owned row]: the smoother's; 0 if the diagonal is
  DeviceArray<std::uint8_t> coupled;  ///< [owned row]: 0 for a diagonal alone, as a constraint has
  double largest = 0;                 ///< of the diagonal, on all ranks
  double bound = 0;                   ///< on the eigenvalues of weights * A; may be infinite
};

Rows measure_rows(const IndexMap& nodes, const BlockMatrix& A);

/// Of an operator that has no entries.
template <class T>
Rows measure_rows(const LinearOperator<T>& K);

/// A number that changes if other rows are coupled.
double fingerprint(const IndexMap& nodes, int width, const Rows& rows);

/// The modes with zeros in the rows that are not coupled, and with their ghosts.
NodeModes restrict_modes(const IndexMap& nodes, int width, const NodeModes& modes,
                         const Rows& rows);

}  // namespace cementite::detail
