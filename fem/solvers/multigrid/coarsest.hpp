#pragma once

// The direct solver of the coarsest level, a dense inverse that every rank computes redundantly.

#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"

namespace cementite::detail {

template <class T>
class Coarsest {
 public:
  /// Gathers and inverts A. `magnitudes`, [local row], is the diagonal without cancellation (see
  /// coarse_magnitudes). A pivot below `rounding` times its row's magnitude counts as zero, and its
  /// unknown is dropped, so that a semidefinite matrix gets a semidefinite generalised inverse.
  Coarsest(const IndexMap& nodes, const BlockMatrix& A, const DeviceArray<double>& magnitudes,
           double rounding);

  /// Computes x = A^-1 b, where b and x hold the owned unknowns. Collective.
  void solve(const T* b, T* x) const;

 private:
  NodeMap all_;  // a map of single unknowns, with those of all other ranks as ghosts
  DeviceArray<double> inverse_;  ///< [local row of all_][global column, and one spare]
  DeviceArray<T> load_;
};

}  // namespace cementite::detail
