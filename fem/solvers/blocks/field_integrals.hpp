#pragma once

// The integrals of a field's shape functions that a Schur complement is approximated with. Each
// cell counts as an affine image of its reference shape, which is close enough for a
// preconditioner. The results are indexed by the nodes of the field's subsystem.

#include "cementite/fem/grid/connectivity/incidence.hpp"
#include "cementite/fem/solvers/multigrid/unknowns.hpp"

namespace cementite::detail {

class FieldIntegrals {
 public:
  explicit FieldIntegrals(const DofHandlerBase& dofs);

  /// [local node]: the integral of the node's shape function.
  [[nodiscard]] DeviceArray<double> integrals(const Unknowns& field) const;

  /// [local node]: the diagonal of the mass matrix, scaled so that its inverse acts on smooth loads
  /// as that of the mass matrix does. Unlike the row sums, it is positive for every element.
  [[nodiscard]] DeviceArray<double> lumped_mass(const Unknowns& field) const;

  /// The entries of the mass matrix that `graph` has.
  [[nodiscard]] BlockMatrix mass(const Unknowns& field, const Graph& graph) const;

 private:
  DofHandlerBase dofs_;
  Incidence cells_around_;       // of the numbering's nodes
  DeviceArray<double> volumes_;  // [position]
};

/// The matrix that evaluates a scalar function of the field `from` at the owned nodes of `to`.
BlockMatrix field_interpolation(const Unknowns& to, const Unknowns& from);

}  // namespace cementite::detail
