#pragma once

// The coordinates of a grid's nodes as a parameter.

#include "cementite/fem/adjoint/parameters.hpp"

namespace cementite {

/// The nodes' coordinates, as the dofs of a vector field. Terms do not name it: they depend on it
/// through their gradients, `dV`, positions and normals. A copy refers to the same grid.
class ShapeParameter {
 public:
  /// Collective. Throws an InputError unless `dofs` has just one field, with a component for each
  /// dimension and with the grid's own nodes, or if nodes hang or the cells are embedded.
  explicit ShapeParameter(const DofHandlerBase& dofs);

  /// A copy of the present coordinates.
  [[nodiscard]] Vector<double> values() const;

  /// Moves the nodes, on the device. If that inverts a cell, the next assembly throws. Collective.
  void set(const Vector<double>& coordinates);

 private:
  friend struct detail::SubjectAccess;

  [[nodiscard]] Vector<double> values_from(const double* entries) const {
    return state_->as_vector(entries);
  }

  std::shared_ptr<detail::NodalState> state_;
};

}  // namespace cementite
