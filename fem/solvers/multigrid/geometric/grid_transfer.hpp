#pragma once

// The transfer between the matrix-free level of geometric multigrid, in float, and the first level
// with a matrix, in double. All components of a field share its weights.

#include "cementite/fem/dofs/constraints.hpp"
#include "cementite/fem/solvers/multigrid/products/block_matrix.hpp"

namespace cementite::detail {

/// A coarse dof is *held* at zero if its shape function does not vanish on all fine dofs that take
/// part in a constraint. Every coarse function then meets the constraints, wherever they lie.
class GridTransfer {
 public:
  /// `fine` are the nodes of the constraints' handler. Collective.
  GridTransfer(NodeMap fine, const ConstraintHandler& constraints, const DofHandlerBase& coarse);

  /// Zeroes the rows and columns of the held dofs, except on the diagonal.
  void hold(CsrMatrix<double>& K) const;

  /// Returns the owned entries of P^T r. It updates the ghosts of r.
  [[nodiscard]] const double* restricted(const DeviceArray<float>& r) const;

  /// Adds P e to x, given the owned entries of e.
  void add_prolonged(const double* e, float* x) const;

 private:
  struct Weights {
    Graph graph;
    DeviceArray<float> values;
  };

  NodeMap fine_, coarse_;
  int width_;
  Weights P_, R_;
  DeviceArray<std::uint8_t> held_;  // [local coarse dof]
  DeviceArray<double> load_;
  DeviceArray<float> correction_;
};

}  // namespace cementite::detail
