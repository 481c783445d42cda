#pragma once

// The coarsest level's dense inverse. Every rank computes all of it.

#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"

namespace cementite::detail {

template <class T>
class Coarsest {
 public:
  /// A pivot below `rounding` times its row's magnitude counts as zero, and its unknown is left
  /// out, so that a semidefinite matrix has a semidefinite inverse.
  Coarsest(const IndexMap& nodes, const BlockMatrix& A, const DeviceArray<double>& magnitudes,
           double rounding);

  void solve(const T* b, T* x) const;

 private:
  NodeMap all_;  // it has all other ranks' unknowns as ghosts
  DeviceArray<double> inverse_;
  DeviceArray<T> load_;
};

}  // namespace cementite::detail
